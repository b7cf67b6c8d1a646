import type { Settings } from "../api/generated";
import { type Fields } from "../lib/forms";
import { readDuration, readNumber } from "../lib/numbers";
import { roles } from "../lib/roles";
import { type FieldSpec, type SettingName, settingFields } from "./fields";

function readSetting(text: string, { label, kind }: FieldSpec, start?: string): Settings[SettingName] {
  switch (kind) {
    case "text":
      return text;
    case "duration":
      return readDuration(text, label);
    case "lines":
      return lines(text);
    case "flag":
      return true;
    case "time":
      return nextOccurrence(text, start);
    default:
      return readNumber(text, kind, label);
  }
}

const readPart = (text: string, part: string) => (part === "timeout" ? readDuration(text, "Timeout") : text);

/** Reads the fields that are settings. An empty one is left out, and so keeps its present value. */
export function readSettings(field: Fields, start?: string): Settings {
  const given = Object.entries(settingFields).filter(([name]) => field(name));
  const settings: Settings = Object.fromEntries(given.map(([name, spec]) => [name, readSetting(field(name), spec, start)]));
  for (const role of roles) {
    const parts = ["agent", "model", "effort", "timeout", "escalate_to"].filter((part) => field(`${role}.${part}`));
    const choice = Object.fromEntries(parts.map((part) => [part, readPart(field(`${role}.${part}`), part)]));
    if (parts.length > 0) settings.roles = { ...settings.roles, [role]: choice };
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
