import type { DraftForm } from "../lib/drafts";
import type { Fields } from "../lib/forms";
import { Field } from "../ui/Field";
import { nextOccurrence } from "./settings";

export function readStart(field: Fields) {
  return {
    worktree: field("worktree") !== "",
    queue: field("queue") !== "",
    at: nextOccurrence(field("at")),
    after: field("after"),
  };
}

export function StartFields({ form: { field } }: { form: DraftForm }) {
  return (
    <fieldset>
      <legend>Where and when</legend>
      <div class="field-row">
        <Field label="Work in">
          <select {...field("worktree")}>
            <option value="">this checkout</option>
            <option value="yes">its own branch</option>
          </select>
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
              <input {...field("after")} class="mono" placeholder="its id" autocapitalize="off" spellcheck={false} />
            </Field>
          </>
        )}
      </div>
    </fieldset>
  );
}
