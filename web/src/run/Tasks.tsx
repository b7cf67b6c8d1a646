import type { Run, Summary, Task } from "../api/generated";
import { capitalize } from "../lib/format";
import { runLink } from "../shell/route";
import { type IconName } from "../ui/Icon";
import { Board } from "./Board";
import { ListPart } from "./report/Part";

export const stageIcons: Record<Task["stage"], IconName> = {
  waiting: "clock",
  running: "working",
  ready: "clock",
  landed: "met",
  parked: "unmet",
  dropped: "paused",
};

/** A split run's tasks, those that have not landed first. Each that has begun links to its child run. */
export function TaskList({ tasks }: { tasks: Task[] }) {
  const current = tasks.filter(({ stage }) => stage !== "dropped");
  if (current.length === 0) return null;
  return (
    <ListPart
      title={`Tasks: ${current.filter(({ landed }) => landed).length} of ${current.length} landed`}
      entries={current
        .toSorted((a, b) => Number(a.landed) - Number(b.landed))
        .map(({ id, run, status, stage, tone, task, why }) => ({
          look: { name: stageIcons[stage], tone },
          text: [
            status === "queued" ? (
              id
            ) : (
              <a key={id} href={runLink(run)}>
                {id}
              </a>
            ),
            `: ${task.split("\n")[0]?.slice(0, 200)}`,
          ],
          note: stage,
          detail: why && capitalize(why),
        }))}
    />
  );
}

/** How a run stands to others: its tasks, or the run that it is a task of. */
export function Family({ run: { id, tasks, parent }, runs }: { run: Run; runs: Summary[] }) {
  if (parent) {
    return (
      <p>
        This run is a task of <a href={runLink(parent)}>{parent}</a>.
      </p>
    );
  }
  // The tasks of a combined run are runs of their own, which may have been discarded since.
  const exists = (run: string) => run.startsWith(`${id}.`) || runs.some((other) => other.id === run);
  return tasks ? <Board tasks={tasks} exists={exists} /> : null;
}
