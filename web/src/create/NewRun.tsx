import { useState } from "preact/hooks";
import type { Created, CreateRequest, Mode, Options } from "../api/generated";
import { useResource } from "../api/useResource";
import { useWrite } from "../api/useWrite";
import { useDraftForm } from "../lib/drafts";
import { submitOnCtrlEnter, submitted } from "../lib/forms";
import { justCreated } from "../run/StartNotes";
import { runLink } from "../shell/route";
import { Select } from "../ui/Select";
import { Field } from "../ui/Field";
import { Problem } from "../ui/Problem";
import { BudgetFields } from "./BudgetFields";
import { FormProblem } from "./FormProblem";
import { RoleFields } from "./RoleFields";
import { lines, readSettings } from "./settings";
import { readStart, StartFields } from "./StartFields";

const modes = (["read-only", "workspace-write", "full-access"] satisfies Mode[]).map((value) => ({ value }));

function checksHint(configured: string[] = []): string {
  const always = configured.length
    ? ` Already configured: ${configured.join(", ")}`
    : " With none, the audit alone is the proof.";
  return `One command a line. All must pass before the run can complete.${always}`;
}

export function NewRun() {
  const form = useDraftForm("new");
  const [workspace, setWorkspace] = useState(form.field("workspace").value.trim());
  const queued = form.field("queue").value !== "";
  const general = useResource<Options>("options");
  const local = useResource<Options>(`options?workspace=${encodeURIComponent(workspace)}`);
  const options = local.data ?? general.data;
  const defaults = options?.defaults ?? general.data?.defaults;
  const { send, busy, error } = useWrite<Created>();

  const onSubmit = submitted(async (field) => {
    const body: CreateRequest = {
      task: field("task"),
      workspace: field("workspace"),
      checks: lines(field("checks")),
      ...readStart(field),
      ...readSettings(field),
    };
    const run = await send("runs", body);
    if (!run) return;
    form.clear();
    justCreated.set(run);
    location.hash = runLink(run.id);
  });

  return (
    <form class="page narrow stack" onSubmit={onSubmit} onKeyDown={submitOnCtrlEnter}>
      <h1>New run</h1>
      <div class="card stack">
        <Field label="Task" hint="Say what must be true when it is done.">
          <textarea {...form.field("task")} rows={5} required />
        </Field>
        <Field label="Workspace" hint={options && `A directory in or below ${options.roots.join(", ")}`}>
          <input
            {...form.field("workspace")}
            class="mono"
            list="workspaces"
            required
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            onChange={(event) => setWorkspace(event.currentTarget.value.trim())}
          />
        </Field>
        <datalist id="workspaces">
          {general.data?.workspaces.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
        <Field label="Checks" hint={checksHint(defaults?.checks)}>
          <textarea {...form.field("checks")} class="mono" rows={2} autocapitalize="off" spellcheck={false} />
        </Field>
      </div>
      <div class="card stack">
        <StartFields form={form} />
        <BudgetFields form={form} budget={defaults?.budget} />
        <RoleFields form={form} agents={options?.agents ?? []} present={defaults?.roles} />
        <Field label="Access">
          <Select {...form.field("mode")} unset={defaults?.mode ?? "default"} options={modes} />
        </Field>
      </div>
      {options?.warnings?.map((warning) => (
        <p key={warning} class="toned" data-tone="warning">
          {warning}
        </p>
      ))}
      {error ? <FormProblem message={error} /> : <Problem message={general.error ?? options?.problem} />}
      <div class="actions">
        <button type="submit" class="button primary" disabled={busy}>
          {queued ? "Queue run" : busy ? "Starting…" : "Start run"}
        </button>
        <a class="button bare" href="#/">
          Cancel
        </a>
      </div>
    </form>
  );
}
