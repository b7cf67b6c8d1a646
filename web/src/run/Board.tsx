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
export function Board({ tasks }: { tasks: Task[] }) {
  const current = tasks.filter(({ stage }) => stage !== "dropped");
  const landed = new Set(current.filter((task) => task.landed).map(({ id }) => id));
  if (current.length === 0) return null;
  return (
    <Card title="Tasks" aside={`${landed.size} of ${current.length} landed`}>
      <div class="board">
        {columns.map(([title, stages]) => (
          <Column key={title} title={title} tasks={current.filter(({ stage }) => stages.includes(stage))} landed={landed} />
        ))}
      </div>
    </Card>
  );
}

function Column({ title, tasks, landed }: { title: string; tasks: Task[]; landed: Set<string> }) {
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
              {status === "queued" ? <strong>{id}</strong> : <a href={runLink(run)}>{id}</a>}
              {commit && <small class="mono">{commit.slice(0, 7)}</small>}
            </p>
            <p>{task.split("\n")[0]?.slice(0, 120)}</p>
            {after && <small>After {after.map((other) => (landed.has(other) ? `${other} (landed)` : other)).join(", ")}</small>}
            {why && !why.startsWith("it comes after") && <small>{capitalize(why.slice(0, 300))}</small>}
          </li>
        ))}
      </ul>
      {shown.length < tasks.length && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show all {tasks.length}
        </button>
      )}
    </div>
  );
}
