import type { Outcome, ReportCheck, Requirement, Status, Summary, Tone, Verdict } from "../api/generated";
import { capitalize } from "../lib/format";
import type { IconName } from "./Icon";

/** An icon with its colour, and the word that says the same. */
export interface Look {
  name: IconName;
  tone: Tone;
  label: string;
}

const unprovenIcons: Record<Status, IconName> = {
  waiting: "attention",
  queued: "clock",
  running: "working",
  retrying: "clock",
  failed: "unmet",
  interrupted: "paused",
  incomplete: "paused",
  stopped: "paused",
  damaged: "warning",
  completed: "warning",
};

export function runLook({ status, proven, tone, label }: Pick<Summary, "status" | "proven" | "tone" | "label">): Look {
  return { name: proven ? "met" : unprovenIcons[status], tone, label: capitalize(label) };
}

/** What one audit found at the time. For what holds now, use requirementLook. */
export const findingLooks: Record<Verdict, Look> = {
  met: { name: "met", tone: "good", label: "Met" },
  unmet: { name: "unmet", tone: "bad", label: "Unmet" },
  unknown: { name: "open", tone: "faint", label: "Not yet proven" },
};

export const outOfDate = "out of date";

export function requirementLook({ status, tone, stale }: Pick<Requirement, "status" | "tone" | "stale">): Look {
  const { name, label } = findingLooks[status];
  return stale ? { name: "clock", tone, label: `${label}, ${outOfDate}` } : { name, tone, label };
}

export function checkLook({ passed, verdict, tone, stale }: Pick<ReportCheck, "passed" | "verdict" | "tone" | "stale">): Look {
  const name = passed === null ? "open" : passed ? "met" : "unmet";
  return stale ? { name: "clock", tone, label: `${verdict}, ${outOfDate}` } : { name, tone, label: verdict };
}

export const outcomeLooks: Record<Outcome, Look> = {
  open: { name: "working", tone: "strong", label: "Under way" },
  ok: { name: "met", tone: "good", label: "Passed" },
  failed: { name: "unmet", tone: "bad", label: "Failed" },
  cut: { name: "paused", tone: "faint", label: "Unfinished" },
};

/** An open round or episode shows a spinner only while its run is running. */
export function outcomeLook(outcome: Outcome, status: Status): Look {
  return outcomeLooks[outcome === "open" && status !== "running" ? "cut" : outcome];
}
