import type { Settings } from "../api/generated";
import type { Fields } from "../lib/forms";
import { roles } from "../lib/roles";

/** Reads the budget and role fields. An empty one is left out, and so keeps its present value. */
export function readSettings(field: Fields): Settings {
  const text = (name: string) => field(name) || undefined;
  const number = (name: string) => (field(name) ? Number(field(name)) : undefined);
  const settings: Settings = {
    max_rounds: number("max_rounds"),
    max_cost_usd: number("max_cost_usd"),
    max_daily_cost_usd: number("max_daily_cost_usd"),
    max_tokens: number("max_tokens"),
    max_duration: text("max_duration"),
    until: nextOccurrence(field("until"), nextOccurrence(field("at"))),
    mode: text("mode"),
  };
  for (const role of roles) {
    const choice = { agent: text(`${role}.agent`), model: text(`${role}.model`), effort: text(`${role}.effort`) };
    if (Object.values(choice).some(Boolean)) settings.roles = { ...settings.roles, [role]: choice };
  }
  return settings;
}

/** A time of day is meant in this device's zone, which may not be the server's. */
export function nextOccurrence(timeOfDay: string, after?: string): string | undefined {
  if (!timeOfDay) return undefined;
  const from = new Date(after ?? Date.now());
  const [hours = 0, minutes = 0] = timeOfDay.split(":").map(Number);
  const at = new Date(from);
  at.setHours(hours, minutes, 0, 0);
  if (at <= from) at.setDate(at.getDate() + 1);
  return at.toISOString().replace(".000", "");
}

export function lines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
