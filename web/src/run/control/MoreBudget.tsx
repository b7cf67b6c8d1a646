import type { Limit, ResumeRequest, Run } from "../../api/generated";
import { withUnit } from "../../create/BudgetFields";
import { readSettings } from "../../create/settings";
import type { Fields } from "../../lib/forms";
import { Field } from "../../ui/Field";
import { raise } from "./limits";

const inputs = {
  rounds: { label: "More rounds", name: "rounds", type: "number", min: 1 },
  cost: { label: "Cost in USD, in all", name: "max_cost_usd", type: "number", min: 0, step: "any" },
  daily_cost: { label: "Cost in USD for a day", name: "max_daily_cost_usd", type: "number", min: 0, step: "any" },
  tokens: { label: "Tokens, in all", name: "max_tokens", type: "number", min: 1 },
  duration: { label: "Working time, in all", name: "max_duration", ...withUnit },
  until: { label: "Stop at", name: "until", type: "time" },
} as const;

export function readMoreBudget(field: Fields): ResumeRequest {
  return { ...readSettings(field), rounds: Number(field("rounds")) || undefined };
}

/** A field for each spent limit, to go with a request for more work. */
export function MoreBudget({ run, spent }: { run: Run; spent: Limit[] }) {
  if (spent.length === 0) return null;
  return (
    <fieldset class="more-budget">
      <legend>The budget is spent. Raise it to go on:</legend>
      <div class="field-row">
        {spent.map((limit) => {
          // That is a child run's, and is raised on its parent.
          if (limit === "whole") return null;
          const { label, ...input } = inputs[limit];
          return (
            <Field key={limit} label={label}>
              <input {...input} defaultValue={raise(run, limit)?.body[input.name]} required />
            </Field>
          );
        })}
      </div>
    </fieldset>
  );
}
