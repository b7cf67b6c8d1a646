import type { Run } from "../api/generated";
import { baseName } from "../lib/format";
import { runLook } from "../ui/looks";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { Markdown } from "../ui/Markdown";
import { Ago } from "../ui/Time";
import { Controls } from "./control/Controls";

const longestTitle = 160;

export function RunHeader({ run }: { run: Run }) {
  const { name, tone, label } = runLook(run);
  const task = run.task.trim();
  const [firstLine = ""] = task.split("\n");
  const title = firstLine.length > longestTitle ? `${firstLine.slice(0, longestTitle).replace(/\s\S*$/, "")}…` : firstLine;
  return (
    <header class="run-header">
      <div class="run-title">
        <h1>{title}</h1>
        <p class="run-meta">
          <span class="pill" data-tone={tone} role="status" aria-label="Status">
            <Icon name={name} /> {label}
          </span>
          <span title={run.project}>{baseName(run.project)}</span>
          {run.id !== baseName(run.project) && <span class="mono">{run.id}</span>}
          <span>
            started <Ago at={run.created_at} />
          </span>
        </p>
        {title !== task && (
          <Fold class="minor" summary="The whole task">
            <Markdown text={task} />
          </Fold>
        )}
      </div>
      <Controls run={run} />
    </header>
  );
}
