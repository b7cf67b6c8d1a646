import type { Report } from "../../api/generated";
import { capitalize } from "../../lib/format";
import { ListPart } from "./Part";

const caution = { name: "warning", tone: "warning" } as const;

/** What was tried, and what was noticed on the way. */
export function Judgements({ report: { metric, trials, concerns, reverted } }: { report: Report }) {
  return (
    <>
      {metric && (
        <ListPart
          title="The number"
          entries={[
            { text: capitalize(metric.summary) },
            ...trials.map(({ idea, round, kept, why, measurement }) => ({
              text: idea,
              note: `round ${round}, ${kept ? `kept at ${Number(measurement?.value.toPrecision(4))}` : "not kept"}`,
              detail: why && capitalize(why),
            })),
          ]}
        />
      )}
      {concerns.length > 0 && (
        <ListPart
          title="The auditor's concerns"
          entries={concerns.map(({ text, round }) => ({ look: caution, text, note: `round ${round}` }))}
        />
      )}
      {reverted.length > 0 && (
        <ListPart
          title="Attempts that were reverted"
          entries={reverted.map(({ task, round, checkpoint, why }) => ({
            text: task,
            note: `round ${round}, checkpoint ${checkpoint}`,
            detail: capitalize(why),
          }))}
        />
      )}
    </>
  );
}
