import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Options, Run } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { useCommand } from "../../api/useCommand";
import { BudgetFields } from "../../create/BudgetFields";
import { FormProblem } from "../../create/FormProblem";
import { RoleFields } from "../../create/RoleFields";
import { lines, readSettings } from "../../create/settings";
import { useDraftForm } from "../../lib/drafts";
import { submitOnCtrlEnter, submitted } from "../../lib/forms";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";

export function ResumeWithChanges({ run, label }: { run: Run; label: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="button" onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && <ResumeDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

/** The section that most likely needs changing. It comes first, and so has the focus. */
function firstSection({ status, gate }: Run): "agents" | "checks" | "budget" | "followUp" {
  if (status === "retrying" || gate?.kind === "provider") return "agents";
  if (gate?.kind === "check") return "checks";
  return status === "incomplete" ? "budget" : "followUp";
}

function ResumeDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const options = useResource<Options>("options");
  const { send, busy, error } = useCommand(run.id);
  const form = useDraftForm(`${run.id}/resume`);
  const [first] = useState(firstSection(run));
  const present = run.check_commands.join("\n");
  const finish = () => {
    form.clear();
    onClose();
  };
  const onSubmit = submitted(async (field) => {
    const checks = field("checks") === present.trim() ? undefined : lines(field("checks"));
    if (await send("resume", { text: field("text"), checks, ...readSettings(field) })) finish();
  });
  const { [first]: lead, ...others } = {
    followUp: (
      <Field key="followUp" label="Follow-up">
        <textarea {...form.field("text")} rows={2} />
      </Field>
    ),
    checks: (
      <Field key="checks" label="Checks" hint="One command a line. New checks need new proof.">
        <textarea name="checks" class="mono" rows={2} defaultValue={present} autocapitalize="off" spellcheck={false} />
      </Field>
    ),
    budget: <BudgetFields key="budget" form={form} budget={run.budget} />,
    agents: <RoleFields key="agents" form={form} agents={options.data?.agents ?? []} present={run.roles} />,
  };
  return (
    <Dialog title="Resume with changes" onClose={onClose}>
      <form class="stack" onSubmit={onSubmit} onKeyDown={submitOnCtrlEnter}>
        <small>An empty field keeps its present value.</small>
        {[lead, ...Object.values<VNode>(others)]}
        <FormProblem message={error} />
        <div class="actions">
          <button type="button" class="button" onClick={finish}>
            Cancel
          </button>
          <button type="submit" class="button primary" disabled={busy}>
            Resume
          </button>
        </div>
      </form>
    </Dialog>
  );
}
