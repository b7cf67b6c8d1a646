import type { CreateRequest, Summary } from "../api/generated";
import { type DraftForm } from "../lib/drafts";
import { type Fields } from "../lib/forms";
import { Field } from "../ui/Field";
import { Select } from "../ui/Select";
import { inputFor } from "./Setting";
import { nextOccurrence } from "./settings";

export function readStart(field: Fields): CreateRequest {
  const queue = field("queue") !== "";
  return {
    id: field("id"),
    worktree: field("worktree") !== "",
    base: field("base"),
    queue,
    at: queue ? nextOccurrence(field("at")) : undefined,
    after: queue ? field("after") : undefined,
    store: field("machine") !== "",
    task_queue: field("machine") === "fleet" ? field("task_queue") || "vigil" : undefined,
    publish: field("publish") !== "",
    follow: field("publish") === "follow",
  };
}

const runLabel = (run: Summary) => `${run.id}: ${run.task.slice(0, 60)}`;
const mostOffered = 100;

export function StartFields({ form, runs, hasStore }: { form: DraftForm; runs: Summary[]; hasStore: boolean }) {
  const { field } = form;
  const needsBranch =
    ["base", "publish", "machine"].some(form.value) ||
    form.value("source") === "pr" ||
    ["parallel", "attempts"].some((name) => Number(form.value(name)) > 1);
  const unproven = runs.filter((run) => !run.proven && run.group !== "archived");
  const bases = runs.filter((run) => run.branch && run.project === form.value("workspace"));
  return (
    <fieldset>
      <legend>Where and when</legend>
      <div class="field-row wide">
        <Field label="Name">
          <input {...field("id")} {...inputFor("text")} placeholder="made up" />
        </Field>
        <Field label="Work in">
          <select {...field("worktree")} {...(needsBranch && { value: "yes", disabled: true })}>
            <option value="">this checkout</option>
            <option value="yes">its own branch</option>
          </select>
        </Field>
        <Field label="Start from">
          <input {...field("base")} {...inputFor("text")} list="bases" placeholder="a branch or a run" />
        </Field>
        <Field label="Begin">
          <select {...field("queue")}>
            <option value="">now</option>
            <option value="yes">from the queue</option>
          </select>
        </Field>
        {field("queue").value && (
          <>
            <Field label="Not before">
              <input {...field("at")} type="time" />
            </Field>
            <Field label="After run">
              <Select
                {...field("after")}
                unset="none"
                options={unproven.slice(0, mostOffered).map((run) => ({ value: run.id, label: runLabel(run) }))}
              />
            </Field>
          </>
        )}
        {hasStore && (
          <Field label="Run on">
            <select {...field("machine")}>
              <option value="">this machine</option>
              <option value="stored">this one, and keep it in the store</option>
              <option value="fleet">the fleet</option>
            </select>
          </Field>
        )}
        {field("machine").value === "fleet" && (
          <Field label="Task queue">
            <input {...field("task_queue")} {...inputFor("text")} placeholder="vigil" />
          </Field>
        )}
        <Field label="When it is proven">
          <select {...field("publish")}>
            <option value="">leave it for me</option>
            <option value="yes">publish it</option>
            <option value="follow">publish and follow it</option>
          </select>
        </Field>
      </div>
      <datalist id="bases">
        {bases.slice(0, mostOffered).map((run) => (
          <option key={run.id} value={run.id} label={runLabel(run)} />
        ))}
      </datalist>
    </fieldset>
  );
}
