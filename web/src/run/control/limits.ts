import type { Limit, ResumeRequest, Run } from "../../api/generated";
import { compactNumber, dollars, span, tokensOf } from "../../lib/format";

/** The limits that leave an ended run no room for work. */
export function spentLimits({ spent = [], limit, budget }: Run, now: number): Limit[] {
  const late: Limit[] = budget.until && Date.parse(budget.until) <= now ? ["until"] : [];
  return [...new Set([...(limit ? [limit] : []), ...spent, ...late])];
}

/** A suggested higher limit, and its words on a button. There is none for the time to stop at. */
export function raise(
  { budget, usage, worked_seconds: worked }: Run,
  limit: Limit,
): { words: string; body: ResumeRequest } | undefined {
  switch (limit) {
    case "rounds":
      return { words: "for 10 more rounds", body: { rounds: 10 } };
    case "cost": {
      const cap = Math.ceil(Math.max(budget.cost_usd ?? 0, usage.cost_usd ?? 0) * 200) / 100;
      return { words: `up to ${dollars(cap)}`, body: { max_cost_usd: cap } };
    }
    case "daily_cost": {
      const cap = (budget.daily_cost_usd ?? 0) * 2;
      return { words: `up to ${dollars(cap)} a day`, body: { max_daily_cost_usd: cap } };
    }
    case "tokens": {
      const cap = Math.max(budget.tokens ?? 0, tokensOf(usage)) * 2;
      return { words: `up to ${compactNumber(cap)} tokens`, body: { max_tokens: cap } };
    }
    case "duration": {
      const minutes = Math.max(1, Math.round(Math.max(budget.duration_seconds ?? 0, worked) / 30));
      const length = minutes % 60 ? `${minutes}m` : `${minutes / 60}h`;
      return { words: `up to ${span(minutes * 60_000)}`, body: { max_duration: length } };
    }
    case "until":
      return undefined;
  }
}

/** Whether a run goes on only by being resumed. */
export function isAtRest({ status }: Pick<Run, "status">): boolean {
  return !["queued", "running", "retrying", "waiting"].includes(status);
}
