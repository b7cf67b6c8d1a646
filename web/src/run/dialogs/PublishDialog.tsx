import { useState } from "preact/hooks";
import { pause, request, runPath } from "../../api/client";
import type { Decided, PublishRequest, Run } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { useWrite } from "../../api/useWrite";
import { inputFor } from "../../create/Setting";
import { useDraftForm } from "../../lib/drafts";
import { capitalize } from "../../lib/format";
import { Checkbox, Field } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { Pending } from "../../ui/Pending";
import { PlanSteps } from "../../ui/PlanSteps";
import { closeDialog } from "./open";

interface Planned {
  /** The request that it is a plan for. */
  asked: string;
  plan: Decided;
}

/** The path is a run's, with the request after a #. */
async function getPlan(asked: string, signal: AbortSignal): Promise<Planned> {
  await pause(200); // The name of a branch may still be being typed.
  const [path = "", fields = ""] = asked.split(/#(.*)/s);
  const body = JSON.stringify({ ...(JSON.parse(fields) as PublishRequest), dry_run: true });
  const response = await request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
  return { asked, plan: (await response.json()) as Decided };
}

export function PublishDialog({ run }: { run: Run }) {
  const hasRequest = Boolean(run.pull_request?.url);
  const [options, setOptions] = useState<PublishRequest>({
    pr: !hasRequest && /^[^/]{2,}:(?!\/\/\/)/.test(run.branch?.remote ?? ""),
  });
  const form = useDraftForm(`${run.id}/publish`);
  const checkpoint = form.value("checkpoint");
  const fields = {
    ...options,
    branch: form.value("branch"),
    checkpoint: /^\d+$/.test(checkpoint) ? Number(checkpoint) : undefined,
  };
  const path = `${runPath(run.id)}/publish`;
  const asked = `${path}#${JSON.stringify(fields)}`;
  const [tries, setTries] = useState(0);
  const { data, error: refusal } = useResource(asked, tries, getPlan);
  const { send, busy, error } = useWrite<Decided>();
  const plan = data?.asked === asked ? data.plan : undefined;
  const unclear = checkpoint && fields.checkpoint === undefined ? "Checkpoint: write its number, such as 3." : undefined;

  async function publish() {
    // The server refuses if it would now do anything but what is shown here.
    if (await send(path, { ...fields, plan: plan?.plan })) closeDialog();
    else setTries(tries + 1);
  }

  const option = (name: "pr" | "draft" | "follow" | "force", label: string) => (
    <Checkbox
      label={label}
      checked={Boolean(options[name])}
      onChange={(on) => setOptions({ ...options, [name]: on, ...(name === "pr" && { draft: false, follow: false }) })}
    />
  );
  return (
    <FormDialog
      title="Publish this run"
      action={busy ? "Publishing…" : plan?.catches_up ? "Catch up first" : "Publish"}
      disabled={busy || !plan?.steps.length || Boolean(unclear)}
      error={unclear ?? error ?? refusal}
      onSubmit={publish}
      onClose={closeDialog}
    >
      <div class="actions options">
        {!hasRequest && option("pr", "Open a pull request")}
        {options.pr && option("draft", "As a draft")}
        {(hasRequest || options.pr) && !run.pull_request?.following && option("follow", "Follow it")}
        {(!run.proven || checkpoint !== "" || (refusal ?? "").includes("not proven") || options.force) &&
          option("force", "Even so: publish it as unproven")}
      </div>
      <div class="field-row wide">
        {!hasRequest && (
          <Field label="Branch">
            <input {...form.field("branch")} {...inputFor("text")} placeholder={run.publication?.branch ?? run.branch?.name} />
          </Field>
        )}
        {(checkpoint !== "" || options.force) && (
          <Field label="Checkpoint">
            <input {...form.field("checkpoint")} {...inputFor("count")} placeholder={`${run.best.checkpoint}, the best`} />
          </Field>
        )}
      </div>
      {!plan && !refusal && <Pending />}
      {plan?.steps.length === 0 && <p>There is nothing new to publish.</p>}
      {plan && (
        <PlanSteps
          steps={[...plan.steps, ...(plan.warnings ?? []).map((text) => ({ tone: "warning", text: capitalize(text) }) as const)]}
        />
      )}
    </FormDialog>
  );
}
