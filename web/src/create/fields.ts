import type { AnswerRequest, CreateRequest, PublishRequest, RestoreRequest, ResumeRequest, Settings } from "../api/generated";
import { capitalize } from "../lib/format";
import { type NumberKind } from "../lib/numbers";

export interface FieldSpec {
  label: string;
  kind: NumberKind | "text" | "lines" | "duration" | "time" | "flag";
  hint?: string;
}

export type SettingName = Exclude<keyof Settings, "roles">;

/** Every setting that a run takes. The type fails when the server gains one that is not here. */
export const settingFields: Record<SettingName, FieldSpec> = {
  checks: { label: "Checks", kind: "lines" },
  mode: { label: "Access", kind: "text" },
  setup: { label: "Setup", kind: "text", hint: "A command that prepares the run's own copy, such as npm ci." },
  max_rounds: { label: "Rounds", kind: "count" },
  max_cost_usd: { label: "Cost in USD", kind: "dollars" },
  max_tokens: { label: "Tokens", kind: "tokens" },
  max_duration: { label: "Working time", kind: "duration" },
  until: { label: "Stop at", kind: "time" },
  max_daily_cost_usd: { label: "Cost in USD for a day", kind: "dollars" },
  parallel: { label: "Parts at a time", kind: "count" },
  attempts: { label: "Tries of a failing step", kind: "count" },
  review_plan: { label: "Show me the first plan", kind: "flag" },
  minimize: { label: "Make it lower", kind: "text" },
  maximize: { label: "Make it higher", kind: "text" },
  target: { label: "Target", kind: "number" },
  final_checks: { label: "Final commands", kind: "lines", hint: "Slow ones, which must pass once all else is proven." },
  hidden_checks: { label: "Hidden commands", kind: "lines", hint: "They must pass too, and no agent sees them." },
  hidden_files: { label: "Hidden files", kind: "text", hint: "A directory of files that only hidden commands get." },
  protect: { label: "Protected paths", kind: "lines" },
  junit: { label: "JUnit reports", kind: "lines" },
  known_failures: { label: "Tests that fail now may go on failing", kind: "flag" },
  include_ignored: { label: "Ignored files to checkpoint", kind: "lines" },
  agent: { label: "Agent for every role", kind: "text" },
  model: { label: "Model for every role", kind: "text" },
  effort: { label: "Effort for every role", kind: "text" },
  claude_isolation: { label: "Keep my Claude Code plugins and skills out", kind: "flag" },
  claude_allowed_plugins: { label: "Plugins to let in", kind: "lines" },
  claude_allowed_skills: { label: "Skills to let in", kind: "lines" },
};

/** What the page calls each of the other fields of a request. */
const otherLabels = {
  id: "Name",
  workspace: "Workspace",
  worktree: "Work in",
  base: "Start from",
  after: "After run",
  at: "Not before",
  queue: "Begin",
  issue: "Issue",
  pr: "Pull request",
  publish: "When it is proven",
  follow: "Follow it",
  draft: "As a draft",
  branch: "Branch",
  force: "“Even so”",
  checkpoint: "Checkpoint",
  round: "Round",
  rounds: "Rounds",
  ignored: "Ignored files",
  always: "Always allow",
  again: "Try again",
  store: "Run on",
  task_queue: "Task queue",
} satisfies Partial<Record<keyof (CreateRequest & ResumeRequest & PublishRequest & RestoreRequest & AnswerRequest), string>>;

const labels = new Map([
  ...Object.entries(settingFields).map(([name, { label, kind }]) => [name, kind === "flag" ? `“${label}”` : label] as const),
  ...Object.entries(otherLabels),
  ...Object.entries({ max_cost: "Cost in USD", max_daily_cost: "Cost in USD for a day", check: "Checks" }),
]);

function labelOf(name: string): string | undefined {
  const [, role, part] = /^roles\.(\w+)\.(\w+)$/.exec(name) ?? [];
  if (part === "escalate_to") return "Stronger executor";
  return role ? `${capitalize(role)} ${part?.replace("_", " ")}` : labels.get(name.replaceAll("-", "_"));
}

/** Puts a message from the server in the page's words: labels for fields and flags, and no advice that is a command with flags. */
export function plainly(message: string): string {
  return message
    .replace(/vigil restore \S+ --(round|checkpoint) (\d+)/g, "“Go back” to $1 $2")
    .replace(/start it with vigil resume (\S+), or drop it with vigil stop \1/, "start or stop that one first")
    .replace(/(follow it up|end it) with:? vigil (?:resume|stop) \S+(?: TEXT)?/, "$1 on its own page")
    .replace(", or a number of seconds", "")
    .replace("“Go back” to round 0", "“Go back” to the start")
    .replace(/(?:(?:,? as in|[;.,] [^;.,:`]*):| with) vigil [a-z]+ [^;`\n]*?--[a-z][^;`\n]*?(?=$|;|, or |\.(?: |$))/gm, "")
    .replace(/`([a-z_.]+)`|`[^`]*`|(?<![\w-])--([a-z][a-z-]*)(?: [A-Z]+\b)?|\b(max_[a-z_]+)/g, (whole, ...names: unknown[]) => {
      const name = names.slice(0, 3).find((found) => typeof found === "string");
      return (name && labelOf(name)) || whole;
    });
}
