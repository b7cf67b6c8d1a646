import { useState } from "preact/hooks";
import type { Created, CreateRequest, Mode, Options, Summary } from "../api/generated";
import { useResource } from "../api/useResource";
import { useWrite } from "../api/useWrite";
import { useDraftForm } from "../lib/drafts";
import { submitOnCtrlEnter, submitted } from "../lib/forms";
import { justCreated } from "../run/StartNotes";
import { route, runLink } from "../shell/route";
import { Field } from "../ui/Field";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { BudgetFields, budgetNames } from "./BudgetFields";
import { type SettingName } from "./fields";
import { FormProblem } from "./FormProblem";
import { recall, remember } from "./memory";
import { RoleFields } from "./RoleFields";
import { inputFor, MoreSettings, Setting } from "./Setting";
import { readSettings } from "./settings";
import { readStart, StartFields } from "./StartFields";

const modes = (["read-only", "workspace-write", "full-access"] satisfies Mode[]).map((value) => ({ value }));

function checksHint(configured: string[] = []): string {
  const always = configured.length
    ? ` Already configured: ${configured.join(", ")}`
    : " With none, the manager names the project's own.";
  return `One command a line. All must pass before the run can complete.${always}`;
}

const placed: SettingName[] = [
  ...budgetNames,
  "checks",
  "mode",
  "setup",
  "parallel",
  "review_plan",
  "minimize",
  "maximize",
  "target",
];

export function NewRun({ runs = [], hasStore }: { runs: Summary[] | undefined; hasStore: boolean }) {
  const form = useDraftForm("new");
  const [workspace, setWorkspace] = useState(form.value("workspace"));
  const [started, setStarted] = useState<string>();
  const source = form.value("source");
  const general = useResource<Options>("options");
  const local = useResource<Options>(`options?workspace=${encodeURIComponent(workspace)}`);
  const options = local.data ?? general.data;
  const defaults = options?.defaults ?? general.data?.defaults;
  const { send, busy, error } = useWrite<Created>();

  async function start() {
    const field = form.snapshot();
    const what = () => ["task", "workspace", "source", "item"].map(form.value).join("\n");
    const asked = what();
    const build = (): CreateRequest => ({
      task: field("task"),
      workspace: field("workspace"),
      ...(source && { [source]: field("item") }),
      ...readStart(field),
      ...readSettings(field, readStart(field).at),
    });
    // The same work keeps its key until it is known to have started, whatever else is corrected meanwhile.
    const run = await send("runs", build, { identity: asked });
    if (!run) return;
    remember(field);
    justCreated.set(run);
    if (what() !== asked) {
      setStarted(run.id);
      return;
    }
    form.clear();
    if (route.value.page === "new") location.hash = runLink(run.id);
  }

  function chooseWorkspace(next: string) {
    form.set(recall(form.value, next, workspace));
    setWorkspace(next);
  }

  return (
    <form class="page narrow stack" onSubmit={submitted(start)} onKeyDown={submitOnCtrlEnter}>
      <h1>New run</h1>
      {started && (
        <p role="status">
          The first one has started, as <a href={runLink(started)}>{started}</a>. What you have typed since is still here.
        </p>
      )}
      <div class="card stack">
        <Field label="Task" hint={source ? "Anything to add to what GitHub says." : "Say what must be true when it is done."}>
          <textarea {...form.field("task")} rows={5} required={!source} />
        </Field>
        <Field label="Workspace" hint={options && `A directory in or below ${options.roots.join(", ")}`}>
          <input
            {...form.field("workspace")}
            {...inputFor("text")}
            list="workspaces"
            required
            onChange={(event) => chooseWorkspace(event.currentTarget.value.trim())}
          />
        </Field>
        <datalist id="workspaces">
          {general.data?.workspaces.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
        <div class="field-row wide">
          <Field label="From GitHub">
            <select {...form.field("source")}>
              <option value="">nothing</option>
              <option value="issue">an issue</option>
              <option value="pr">a pull request</option>
            </select>
          </Field>
          {source && (
            <Field label="Its number or address">
              <input {...form.field("item")} {...inputFor("text")} required />
            </Field>
          )}
        </div>
        <Setting form={form} name="checks" hint={checksHint(defaults?.checks)} />
        <Setting form={form} name="setup" />
      </div>
      <div class="card stack">
        <StartFields form={form} runs={runs} hasStore={hasStore} />
        <fieldset>
          <legend>A backlog</legend>
          <div class="field-row wide">
            <Setting form={form} name="parallel" placeholder="1" />
            <Setting form={form} name="review_plan" />
          </div>
        </fieldset>
        <fieldset>
          <legend>A number to improve</legend>
          <div class="field-row wide">
            <Setting form={form} name="minimize" placeholder="a command" />
            <Setting form={form} name="maximize" placeholder="or a command" />
            <Setting form={form} name="target" />
          </div>
        </fieldset>
        <BudgetFields form={form} budget={defaults?.budget} />
        <RoleFields form={form} agents={options?.agents ?? []} present={defaults?.roles} />
        <Field label="Access">
          <Select {...form.field("mode")} unset={defaults?.mode ?? "default"} options={modes} />
        </Field>
        <MoreSettings form={form} placed={placed} />
      </div>
      {options?.warnings?.map((warning) => (
        <p key={warning} class="toned" data-tone="warning">
          {warning}
        </p>
      ))}
      {error ? <FormProblem message={error} /> : <Problem message={general.error ?? options?.problem} />}
      <div class="actions">
        <button type="submit" class="button primary" disabled={busy}>
          {form.value("queue") ? "Queue run" : busy ? "Starting…" : "Start run"}
        </button>
        <a class="button bare" href="#/">
          Cancel
        </a>
      </div>
    </form>
  );
}
