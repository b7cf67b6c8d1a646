import { type ComponentChildren } from "preact";
import { runPath } from "../api/client";
import type { LatestCheck, Report, Run } from "../api/generated";
import { useResource } from "../api/useResource";
import { count } from "../lib/format";
import { Card } from "../ui/Card";
import { Icon } from "../ui/Icon";
import { Line } from "../ui/Line";
import { checkLook, findingLooks, outOfDate, requirementLook } from "../ui/looks";
import { isAtRest } from "./control/limits";
import { ListPart } from "./report/Part";
import { fileEntry } from "./report/ReportView";

/** The ledger: each requirement with its evidence, and each check's latest result. */
export function Proof({ run }: { run: Run }) {
  const commands = [...run.check_commands, ...(run.closing_commands ?? [])];
  return (
    <Card title="Requirements">
      {run.proven && <Statement run={run} />}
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
      {run.amended && !run.restored && (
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
                <span class="muted">{[look?.label, ...(result ? remarks(result) : [])].join("; ")}</span>
              </p>
            </li>
          );
        })}
      </ul>
      {isAtRest(run) && <ChangedTests run={run} />}
      <Noted title="The auditor's concerns" lines={run.concerns?.map(({ text }) => text)} />
    </Card>
  );
}

function remarks({ flaky, excused, by, kind }: LatestCheck): string[] {
  return [
    kind === "hidden" && "no agent saw it",
    flaky && "flaky: it has both passed and failed on the same files",
    excused && "it was failing before the run, and that is accepted",
    by === "manager" && "the manager chose it",
  ].filter((remark) => typeof remark === "string");
}

/** What exactly the proof is of. */
function Statement({ run: { branch, checkpoint, closing_proof: closing } }: { run: Run }) {
  const commit = branch?.worktree ? branch.commit : undefined;
  return (
    <p class="evidence">
      Proven on{" "}
      {commit ? (
        <>
          commit <code>{commit.slice(0, 12)}</code>
        </>
      ) : (
        `checkpoint ${checkpoint}`
      )}
      .
      {closing?.left_out && ` The checks passed without ${count(closing.left_out.count ?? 0, "ignored file")} that the run made.`}
      {closing?.originals && !closing.originals_failing && " Your original tests pass too."}
    </p>
  );
}

function ChangedTests({ run }: { run: Run }) {
  const { data } = useResource<Report>(`${runPath(run.id)}/report`, run.checkpoint);
  const changed = data?.tests_changed
    .filter((file) => !file.only_adds)
    .map((file) => [fileEntry(file).text, " ", fileEntry(file).note]);
  const failing = run.closing_proof?.originals_failing?.map(({ command }) => `With your original tests, ${command} fails.`);
  return <Noted title="Changed tests" lines={[...(changed ?? []), ...(failing ?? [])]} />;
}

function Noted({ title, lines }: { title: string; lines: ComponentChildren[] | undefined }) {
  if (!lines?.length) return null;
  return <ListPart title={title} entries={lines.map((text) => ({ look: { name: "warning", tone: "warning" }, text }))} />;
}
