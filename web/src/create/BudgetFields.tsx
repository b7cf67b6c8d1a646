import type { Budget } from "../api/generated";
import { type DraftForm } from "../lib/drafts";
import { span } from "../lib/format";
import { roles } from "../lib/roles";
import { type SettingName } from "./fields";
import { Setting } from "./Setting";

export const budgetNames: SettingName[] = ["max_rounds", "max_cost_usd", "max_tokens", "max_duration", "until"];

export function BudgetFields({ form, budget }: { form: DraftForm; budget: Budget | undefined }) {
  // Who pays for another agent is known only once the run is bound to it.
  const capMayCome = !budget?.cost_usd && roles.some((role) => form.value(`${role}.agent`));
  const present: Partial<Record<SettingName, string>> = {
    max_rounds: budget?.rounds.toString(),
    max_cost_usd: budget && !capMayCome ? (budget.cost_usd?.toString() ?? "no cap") : undefined,
    max_tokens: budget?.tokens?.toString() ?? "no limit",
    max_duration: budget?.duration_seconds ? span(budget.duration_seconds * 1000).replace(" ", "") : "such as 8h",
  };
  return (
    <fieldset>
      <legend>Budget</legend>
      <div class="field-row">
        {budgetNames.map((name) => (
          <Setting key={name} form={form} name={name} placeholder={present[name]} />
        ))}
      </div>
      {capMayCome && !form.value("max_cost_usd") && (
        <small>With no cost given, all but a subscription or a local model is capped.</small>
      )}
    </fieldset>
  );
}
