import type { Restored, Run, Summary } from "../api/generated";
import { plainly } from "../create/fields";
import { capitalize, choiceLabel, moment } from "../lib/format";
import { waitsFor } from "../runs/waitsFor";
import { runLink } from "../shell/route";
import { Card } from "../ui/Card";
import { runLook } from "../ui/looks";
import { Markdown } from "../ui/Markdown";
import { Problem } from "../ui/Problem";
import { Countdown } from "../ui/Time";
import { ResumeChoices } from "./control/ResumeChoices";
import { useRestore } from "./dialogs/RestoreDialog";

export function Retry({ run }: { run: Run }) {
  const { retry, failure } = run;
  if (run.status !== "retrying" || !retry) return null;
  const attempt = retry.attempt > 0 ? ` (attempt ${retry.attempt} of ${run.max_attempts})` : "";
  return (
    <Card
      title={`Waiting for ${retry.agent}`}
      icon="clock"
      tone="strong"
      aside={
        <>
          Tries again in <Countdown to={retry.wake_at} />
        </>
      }
    >
      {failure && <blockquote class="plain">{failure.message}</blockquote>}
      <p class="muted">
        {failure && `${capitalize(failure.kind.replace("_", " "))}. `}
        The run goes on by itself at {moment(retry.wake_at)}
        {attempt}. Waiting spends no round.
      </p>
      {run.actions.includes("resume") && <ResumeChoices run={run} />}
    </Card>
  );
}

export function Escalation({ run }: { run: Run }) {
  if (!run.escalated_to) return null;
  return (
    <Card title="Escalated" icon="warning">
      <p class="muted">Steps kept failing, so {choiceLabel(run.escalated_to)} is the executor until one passes.</p>
    </Card>
  );
}

/** Why a run is queued, or has ended and is not proven, and how to go on. */
export function Ending({ run, listed }: { run: Run; listed?: Summary }) {
  if (run.proven || run.group === "working" || run.group === "waiting") return null;
  if (run.restored) return <Undone run={run} {...run.restored} />;
  const queued = run.status === "queued" && listed?.status === "queued" ? listed : undefined;
  const { name, tone, label } = runLook(queued ?? run);
  return (
    <Card title={label} icon={name} tone={tone}>
      <p class="plain">{capitalize(queued ? waitsFor(queued) : plainly(run.reason))}</p>
      {queued?.waits_for?.proof && <a href={runLink(queued.waits_for.proof)}>Open run {queued.waits_for.proof}</a>}
      {run.failure && <blockquote class="plain">{run.failure.message}</blockquote>}
      {run.actions.includes("resume") ? (
        <ResumeChoices run={run} />
      ) : run.status === "running" ? null : run.parent ? (
        <a href={runLink(run.parent)}>See why, and go on, from run {run.parent}</a>
      ) : (
        <p>
          To go on: <code>vigil resume {run.id}</code>
        </p>
      )}
    </Card>
  );
}

function Undone({ run, to, kept, back }: { run: Run } & Restored) {
  const { restore, busy, error } = useRestore(run.id);
  if (back) {
    return (
      <Card title="Brought back" icon="warning" tone="warning">
        <p>The files are as they were before you went back. They count as proven again after a new audit.</p>
        {run.actions.includes("resume") && <ResumeChoices run={run} />}
      </Card>
    );
  }
  return (
    <Card title="Undone" icon="warning" tone="warning">
      <p>
        The files were taken back to {to === 0 ? "the start" : `checkpoint ${to}`}, so nothing is proven of them. Working on pays
        for whatever is missing to be done again.
      </p>
      {run.actions.includes("resume") && (
        <div class="actions">
          <button type="button" class="button" disabled={busy} onClick={() => void restore({ checkpoint: kept })}>
            Undo going back
          </button>
          <ResumeChoices run={run} />
        </div>
      )}
      <Problem message={error} />
    </Card>
  );
}

export function Reply({ run }: { run: Run }) {
  if (!run.reply) return null;
  return (
    <Card title={run.status === "completed" && !run.proven ? "Closing reply, now out of date" : "Closing reply"}>
      <Markdown text={run.reply} />
    </Card>
  );
}

export function Caveats({ run: { caveats = [], restarts } }: { run: Run }) {
  if (caveats.length === 0 && !restarts) return null;
  return (
    <Card title="Worth knowing" icon="warning">
      <ul class="bullets">
        {caveats.map((caveat, i) => (
          <li key={i}>{plainly(caveat)}</li>
        ))}
        {restarts && (
          <li>The run's worker was killed or crashed {restarts > 1 ? `${restarts} times` : "once"}, and another took over.</li>
        )}
      </ul>
    </Card>
  );
}
