import type { Limit, ResumeRequest, Run } from "../../api/generated";
import { inputFor } from "../../create/Setting";
import { readSettings } from "../../create/settings";
import { type Fields } from "../../lib/forms";
import { readNumber } from "../../lib/numbers";
import { Field } from "../../ui/Field";
import { raise } from "./limits";

const inputs = {
  rounds: { label: "More rounds", name: "rounds", kind: "count" },
  cost: { label: "Cost in USD, in all", name: "max_cost_usd", kind: "dollars" },
  daily_cost: { label: "Cost in USD for a day", name: "max_daily_cost_usd", kind: "dollars" },
  tokens: { label: "Tokens, in all", name: "max_tokens", kind: "tokens" },
  duration: { label: "Working time, in all", name: "max_duration", kind: "duration" },
  until: { label: "Stop at", name: "until", kind: "time" },
} as const;

export function readMoreBudget(field: Fields): ResumeRequest {
  return {
    ...readSettings(field),
    rounds: field("rounds") ? readNumber(field("rounds"), "count", inputs.rounds.label) : undefined,
  };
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
          const { label, name, kind } = inputs[limit];
          return (
            <Field key={limit} label={label}>
              <input {...inputFor(kind)} name={name} defaultValue={raise(run, limit)?.body[name]} required />
            </Field>
          );
        })}
      </div>
    </fieldset>
  );
}
