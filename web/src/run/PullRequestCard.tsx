import type { Feedback, Run } from "../api/generated";
import { useCommand } from "../api/useCommand";
import { plainly } from "../create/fields";
import { capitalize } from "../lib/format";
import { Card } from "../ui/Card";
import { External } from "../ui/External";
import { Icon } from "../ui/Icon";
import { findingLooks, requirementLook } from "../ui/looks";
import { Problem } from "../ui/Problem";
import { isAtRest } from "./control/limits";

function standing({ kind, outcome, posted }: Feedback, met: boolean): string {
  if (posted) return "replied to";
  if (outcome) return `${outcome}, and the reply is not posted yet`;
  return !met ? "open" : kind === "ci" || kind === "conflict" ? "dealt with" : "dealt with, pending the proof";
}

/** The run's pull request, what it has called for, and whether a server follows it. */
export function PullRequestCard({ run }: { run: Run }) {
  const { send, busy, error } = useCommand(run.id);
  if (!run.pull_request) return null;
  const { url, summary, following, feedback = [] } = run.pull_request;
  return (
    <Card title="Pull request" aside={<External href={url}>#{url?.split("/").at(-1)}</External>}>
      <p>{plainly(summary ?? "Nothing follows it.")}</p>
      <ul class="checklist tight">
        {feedback.map((item) => {
          const requirement = run.requirements.find(({ id }) => id === item.id);
          return (
            <li key={item.id}>
              <Icon {...(requirement ? requirementLook(requirement) : findingLooks.unknown)} />
              <div>
                <p>
                  {capitalize(item.subject)}{" "}
                  <span class="muted">· {requirement ? standing(item, requirement.status === "met") : "waived"}</span>
                </p>
                {item.reply && <blockquote class="plain evidence">{item.reply}</blockquote>}
              </div>
            </li>
          );
        })}
      </ul>
      {following && isAtRest(run) && (
        <div class="actions">
          <button type="button" class="button" disabled={busy} onClick={() => void send("stop", {})}>
            Stop following
          </button>
        </div>
      )}
      <Problem message={error} />
    </Card>
  );
}
