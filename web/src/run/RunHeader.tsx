import type { Run, Summary } from "../api/generated";
import { baseName } from "../lib/format";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { runLook } from "../ui/looks";
import { Ago } from "../ui/Time";
import { Controls } from "./control/Controls";
import { CopyRun } from "./CopyRun";

const longestTitle = 160;

export function RunHeader({ run, listed, canCreate }: { run: Run; listed?: Summary; canCreate: boolean }) {
  const { name, tone, label } = runLook(run.status === "queued" && listed?.waits_for ? listed : run);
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
            {run.status === "queued" ? "queued" : run.round === 0 && run.status === "stopped" ? "made" : "started"}{" "}
            <Ago at={run.created_at} />
          </span>
          {run.store?.machine && <span title={run.store.url}>on {run.store.machine}</span>}
          {canCreate && !run.parent && <CopyRun run={run} />}
        </p>
        {title !== task && (
          <Fold class="minor" summary="The whole task">
            <p class="plain">{task}</p>
          </Fold>
        )}
      </div>
      <Controls run={run} />
    </header>
  );
}
