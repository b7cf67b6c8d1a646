import type { GateKind, Outcome, Status, Verdict } from "../api/types";
import type { IconName, Tone } from "../ui/Icon";

export interface Look {
  name: IconName;
  tone: Tone;
  label: string;
}

export const groups = ["Needs you", "Ended early", "At work", "In the queue", "Finished"] as const;

export const statuses: Record<Status, Look & { group: (typeof groups)[number] }> = {
  waiting: { name: "attention", tone: "warn", label: "Waiting for you", group: "Needs you" },
  queued: { name: "clock", tone: "quiet", label: "Queued", group: "In the queue" },
  running: { name: "working", tone: "live", label: "Running", group: "At work" },
  retrying: { name: "clock", tone: "live", label: "Retrying", group: "At work" },
  failed: { name: "unmet", tone: "bad", label: "Failed", group: "Ended early" },
  interrupted: { name: "paused", tone: "warn", label: "Interrupted", group: "Ended early" },
  incomplete: { name: "paused", tone: "warn", label: "Incomplete", group: "Ended early" },
  damaged: { name: "warning", tone: "bad", label: "Damaged", group: "Ended early" },
  stopped: { name: "paused", tone: "quiet", label: "Stopped", group: "Finished" },
  completed: { name: "met", tone: "good", label: "Completed", group: "Finished" },
};

export const noLongerProven: Look = { name: "warning", tone: "warn", label: "No longer proven" };

export const verdicts: Record<Verdict, Look> = {
  met: { name: "met", tone: "good", label: "Met" },
  unmet: { name: "unmet", tone: "bad", label: "Unmet" },
  unknown: { name: "open", tone: "quiet", label: "Not yet proven" },
};

const outcomes: Record<Outcome, Look> = {
  open: { name: "working", tone: "live", label: "Under way" },
  ok: { name: "met", tone: "good", label: "Passed" },
  failed: { name: "unmet", tone: "bad", label: "Failed" },
  cut: { name: "paused", tone: "quiet", label: "Unfinished" },
};

/** What is open moves only while its run does. */
export function outcomeLook(outcome: Outcome, status: Status): Look {
  return outcomes[outcome === "open" && status !== "running" ? "cut" : outcome];
}

export function passLook(passed: boolean): Look {
  return outcomes[passed ? "ok" : "failed"];
}

export const gateTitles: Record<GateKind, string> = {
  question: "The manager has a question",
  tool: "Approve this tool call?",
  blocked: "The run is blocked",
  stall: "The run has stalled",
  check: "A check cannot start",
  service: "A service is down",
  provider: "The agent is unavailable",
  environment: "The environment has changed",
  confirm: "Proven. Complete the run?",
};
