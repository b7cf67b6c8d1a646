import { useState } from "preact/hooks";
import type { Task } from "../api/generated";
import { capitalize } from "../lib/format";
import { runLink } from "../shell/route";
import { Card } from "../ui/Card";
import { Icon } from "../ui/Icon";
import { stageIcons } from "./Tasks";

const columns: [title: string, stages: Task["stage"][]][] = [
  ["Waiting", ["waiting"]],
  ["At work", ["running", "ready"]],
  ["Parked", ["parked"]],
  ["Landed", ["landed"]],
];
const shownAtFirst = 6;

/** A split run's tasks, by where each stands. */
export function Board({ tasks, exists }: { tasks: Task[]; exists: (run: string) => boolean }) {
  const current = tasks.filter(({ stage }) => stage !== "dropped");
  const settled = new Map(current.flatMap(({ id, stage }) => (stage === "landed" || stage === "parked" ? [[id, stage]] : [])));
  if (current.length === 0) return null;
  return (
    <Card title="Tasks" aside={`${current.filter(({ landed }) => landed).length} of ${current.length} landed`}>
      <div class="board">
        {columns.map(([title, stages]) => (
          <Column
            key={title}
            title={title}
            tasks={current.filter(({ stage }) => stages.includes(stage))}
            settled={settled}
            exists={exists}
          />
        ))}
      </div>
    </Card>
  );
}

interface ColumnProps {
  title: string;
  tasks: Task[];
  /** The stage of each task that has landed or is parked. */
  settled: Map<string, string>;
  exists: (run: string) => boolean;
}

function Column({ title, tasks, settled, exists }: ColumnProps) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? tasks : tasks.slice(0, shownAtFirst);
  return (
    <div class="board-column" data-empty={tasks.length === 0} data-title={title}>
      <h3 class="label">
        {title} <span class="tally">{tasks.length}</span>
      </h3>
      <ul aria-label={title}>
        {shown.map(({ id, run, status, stage, tone, task, why, after, commit }) => (
          <li key={id}>
            <p class="board-name">
              <Icon name={stageIcons[stage]} tone={tone} />
              {status === "queued" || !exists(run) ? <strong>{id}</strong> : <a href={runLink(run)}>{id}</a>}
              {commit && <small class="mono">{commit.slice(0, 7)}</small>}
            </p>
            <p>{task.split("\n")[0]?.slice(0, 120)}</p>
            {after && (
              <small>
                After {after.map((other) => (settled.has(other) ? `${other} (${settled.get(other)})` : other)).join(", ")}
              </small>
            )}
            {why && !why.startsWith("it comes after") && <small>{capitalize(why.slice(0, 300))}</small>}
          </li>
        ))}
      </ul>
      {tasks.length > shownAtFirst && (
        <button type="button" class="link" onClick={() => setWhole(!whole)}>
          {whole ? "Show fewer" : `Show all ${tasks.length}`}
        </button>
      )}
    </div>
  );
}
