import type { Budget } from "../api/generated";
import type { DraftForm } from "../lib/drafts";
import { span } from "../lib/format";
import { roles } from "../lib/roles";
import { Field } from "../ui/Field";

/** The server would take a bare number for seconds. */
export const withUnit = {
  pattern: String.raw`\s*0\s*|.*[a-zA-Z]\s*`,
  title: "Give a unit, as in 8h or 90m.",
  autocapitalize: "off",
} as const;

export function BudgetFields({ form: { field }, budget }: { form: DraftForm; budget: Budget | undefined }) {
  const duration = budget?.duration_seconds ? span(budget.duration_seconds * 1000).replace(" ", "") : "such as 8h";
  // Who pays for another agent is known only once the run is bound to it.
  const capMayCome = !budget?.cost_usd && roles.some((role) => field(`${role}.agent`).value);
  const cap = budget && !capMayCome ? (budget.cost_usd?.toString() ?? "no cap") : undefined;
  return (
    <fieldset>
      <legend>Budget</legend>
      <div class="field-row">
        <Field label="Rounds">
          <input {...field("max_rounds")} type="number" min="1" placeholder={budget?.rounds.toString()} />
        </Field>
        <Field label="Cost in USD">
          <input {...field("max_cost_usd")} type="number" min="0" step="any" placeholder={cap} />
        </Field>
        <Field label="Tokens">
          <input {...field("max_tokens")} type="number" min="1" placeholder={budget?.tokens?.toString() ?? "no limit"} />
        </Field>
        <Field label="Working time">
          <input {...field("max_duration")} {...withUnit} placeholder={duration} />
        </Field>
        <Field label="Stop at">
          <input {...field("until")} type="time" />
        </Field>
      </div>
      {capMayCome && !field("max_cost_usd").value && (
        <small>With no cost given, all but a subscription or a local model is capped.</small>
      )}
    </fieldset>
  );
}
