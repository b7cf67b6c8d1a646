import type { Run } from "../api/generated";
import { capitalize, moment, choiceLabel } from "../lib/format";
import { runLook } from "../ui/looks";
import { Card } from "../ui/Card";
import { Markdown } from "../ui/Markdown";
import { Countdown } from "../ui/Time";
import { ResumeChoices } from "./control/ResumeChoices";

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
export function Ending({ run }: { run: Run }) {
  if (run.proven || run.group === "working" || run.group === "waiting") return null;
  const { name, tone, label } = runLook(run);
  return (
    <Card title={label} icon={name} tone={tone}>
      <p class="plain">{capitalize(run.reason)}</p>
      {run.failure && <blockquote class="plain">{run.failure.message}</blockquote>}
      {run.actions.includes("resume") ? (
        <ResumeChoices run={run} />
      ) : (
        <p>
          To go on: <code>vigil resume {run.id}</code>
        </p>
      )}
    </Card>
  );
}

export function Reply({ run }: { run: Run }) {
  if (!run.reply) return null;
  return (
    <Card title="Closing reply">
      <Markdown text={run.reply} />
    </Card>
  );
}

export function Caveats({ run }: { run: Run }) {
  if (!run.caveats?.length) return null;
  return (
    <Card title="Worth knowing" icon="warning">
      <ul class="bullets">
        {run.caveats.map((caveat, i) => (
          <li key={i}>{caveat}</li>
        ))}
      </ul>
    </Card>
  );
}
