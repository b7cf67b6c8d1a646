import type { Run } from "../api/generated";
import { checkLook, findingLooks, outOfDate, requirementLook } from "../ui/looks";
import { Card } from "../ui/Card";
import { Icon } from "../ui/Icon";
import { Line } from "../ui/Line";

/** The ledger: each requirement with its evidence, and each check's latest result. */
export function Proof({ run }: { run: Run }) {
  const commands = [...run.check_commands, ...(run.closing_commands ?? [])];
  return (
    <Card title="Requirements">
      {run.requirements.length === 0 && <p class="muted">The manager states them in the first round.</p>}
      <ul class="checklist">
        {run.requirements.map(({ id, text, evidence, ...verdict }) => (
          <li key={id}>
            <Icon {...requirementLook(verdict)} />
            <div>
              <p>
                <span class="tag">{id}</span> <Line text={text} />
                {verdict.stale && <span class="muted"> ({outOfDate})</span>}
              </p>
              {evidence && (
                <p class="evidence">
                  <Line text={evidence} />
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
      {run.amended && (
        <p class="toned" data-tone="warning">
          The task has changed since the last audit, so it needs new proof.
        </p>
      )}
      <h3 class="label ruled">Checks</h3>
      {commands.length === 0 && <p class="muted">None are set, so the audit alone is the proof.</p>}
      <ul class="checklist">
        {commands.map((command) => {
          const result = run.checks.find((check) => check.command === command);
          const look = result && checkLook(result);
          return (
            <li key={command}>
              <Icon {...(look ?? findingLooks.unknown)} />
              <p>
                <span class="mono">{command}</span> {result?.kind && <span class="tag">{result.kind}</span>}
                {result?.kind && " "}
                <span class="muted">{look?.label}</span>
              </p>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
