import { type VNode } from "preact";
import { useState } from "preact/hooks";
import type { Options, ResumeRequest, Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { useResource } from "../../api/useResource";
import { BudgetFields, budgetNames } from "../../create/BudgetFields";
import { RoleFields } from "../../create/RoleFields";
import { inputFor, MoreSettings, Setting } from "../../create/Setting";
import { lines, readSettings } from "../../create/settings";
import { useDraftForm } from "../../lib/drafts";
import { Field } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { closeDialog } from "./open";

/** The section that most likely needs changing. It comes first, and so has the focus. */
function firstSection({ status, gate, spent }: Run): "agents" | "checks" | "budget" | "followUp" {
  if (status === "retrying" || gate?.kind === "provider") return "agents";
  if (gate?.kind === "check") return "checks";
  return status === "incomplete" || spent ? "budget" : "followUp";
}

export function ResumeDialog({ run }: { run: Run }) {
  const options = useResource<Options>("options");
  const { send, busy, error } = useCommand(run.id);
  const form = useDraftForm(`${run.id}/resume`);
  const [first] = useState(firstSection(run));
  const action = run.status === "queued" ? "Start now" : "Resume";
  const present = run.check_commands.join("\n");
  // The draft of the checks begins with a mark, so that one which was emptied differs from one that was not touched.
  const checks = form.field("edited-checks").value.slice(1);
  const edited = form.field("edited-checks").value !== "";

  async function resume() {
    const build = (): ResumeRequest => ({
      ...readSettings(form.value),
      text: form.value("text"),
      checks: edited && checks.trim() !== present.trim() ? lines(checks) : undefined,
      base: form.value("base") || undefined,
    });
    if (!(await send("resume", build))) return;
    form.clear();
    closeDialog();
  }

  // Words are kept for next time, but no setting that was cancelled.
  function cancel() {
    const text = form.field("text").value;
    form.clear();
    form.set({ text });
    closeDialog();
  }

  const { [first]: lead, ...others } = {
    followUp: (
      <Field key="followUp" label="Follow-up">
        <textarea {...form.field("text")} rows={2} />
      </Field>
    ),
    checks: (
      <Field key="checks" label="Checks" hint="One command a line. New checks need new proof.">
        <textarea
          class="mono"
          rows={2}
          value={edited ? checks : present}
          onInput={(event) => form.set({ "edited-checks": `+${event.currentTarget.value}` })}
          autocapitalize="off"
          spellcheck={false}
        />
      </Field>
    ),
    budget: <BudgetFields key="budget" form={form} budget={run.budget} />,
    agents: <RoleFields key="agents" form={form} agents={options.data?.agents ?? []} present={run.roles} />,
  };
  return (
    <FormDialog
      title={`${action} with changes`}
      action={action}
      disabled={busy}
      error={error}
      onSubmit={resume}
      onClose={closeDialog}
      onCancel={cancel}
    >
      <small>An empty field keeps its present value.</small>
      {[lead, ...Object.values<VNode>(others)]}
      {run.branch?.worktree && (
        <Field label="Start from" hint="A branch or a run to carry the work over to.">
          <input {...form.field("base")} {...inputFor("text")} />
        </Field>
      )}
      <MoreSettings form={form} placed={[...budgetNames, "checks"]} />
    </FormDialog>
  );
}

export function BudgetDialog({ run, start }: { run: Run; start?: string }) {
  const { send, busy, error } = useCommand(run.id);
  const form = useDraftForm(`${run.id}/budget`);
  // A limit that was cancelled must not go with a later change.
  function close() {
    form.clear();
    closeDialog();
  }
  async function change() {
    if (await send("budget", () => readSettings(form.value, start))) close();
  }
  return (
    <FormDialog
      title="Change the budget"
      action="Change it"
      disabled={busy}
      error={error}
      onSubmit={change}
      onClose={closeDialog}
      onCancel={close}
    >
      <small>Each limit is for the whole run. An empty field keeps its present value, and the run goes on as it is.</small>
      <BudgetFields form={form} budget={run.budget} />
      <Setting form={form} name="max_daily_cost_usd" placeholder={run.budget.daily_cost_usd?.toString()} />
    </FormDialog>
  );
}
