import type { Plan } from "../../api/generated";
import { Fold } from "../../ui/Fold";
import { Line } from "../../ui/Line";
import { Markdown } from "../../ui/Markdown";

function headline({ next, task = "", question = "", reason = "" }: Plan): string {
  if (next === "ask") return `Asked: ${question}`;
  if (next === "blocked") return `Blocked: ${reason}`;
  if (next === "split") return "The work is split into tasks.";
  return next === "done" ? "The manager says that the task is done, which is now put to the test." : task;
}

export function PlanView({ plan }: { plan: Plan }) {
  return (
    <>
      {plan.next === "ask" || plan.next === "blocked" ? (
        <p class="plain">{headline(plan)}</p>
      ) : (
        <Markdown text={headline(plan)} />
      )}
      {plan.acceptance && (
        <ul class="bullets muted" aria-label="Acceptance">
          {plan.acceptance.map((line, i) => (
            <li key={i}>
              <Line text={line} />
            </li>
          ))}
        </ul>
      )}
      {plan.assumption && (
        <p class="toned" data-tone="warning">
          Assumed: {plan.assumption}
        </p>
      )}
      {plan.notes && (
        <Fold class="minor" summary="Notes for the next round">
          <Markdown text={plan.notes} />
        </Fold>
      )}
    </>
  );
}
