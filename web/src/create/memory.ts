import type { Run } from "../api/generated";
import { type Drafts } from "../lib/drafts";
import { type Fields } from "../lib/forms";
import { roles } from "../lib/roles";
import { storedString } from "../lib/store";

// What differs from one night to the next is not remembered, and neither is a consent or a wider access.
const remembered = ["checks", "setup", "worktree", "parallel", "max_rounds", "max_cost_usd", "max_tokens", "max_duration"].concat(
  roles.flatMap((role) => [`${role}.agent`, `${role}.model`, `${role}.effort`]),
);

const stored = storedString("vigil.projects");
const projects = () => JSON.parse(stored.value || "{}") as Partial<Record<string, Drafts>>;

/** Keeps the choices that a run was started with, for the next one in the same workspace. */
export function remember(field: Fields): void {
  const choices = Object.fromEntries(remembered.map((name) => [name, field(name)]));
  stored.set(JSON.stringify({ ...projects(), [field("workspace")]: choices }));
}

/** A workspace's last choices, for the fields that are empty or still hold another workspace's. */
export function recall(field: Fields, workspace: string, before: string): Drafts {
  const [next, last] = [projects()[workspace], projects()[before]];
  const untouched = remembered.filter((name) => !field(name) || field(name) === last?.[name]);
  return Object.fromEntries(untouched.map((name) => [name, next?.[name] ?? ""]));
}

export function forgetProjects(): void {
  stored.set("");
}

/** The form that would start a run like this one. */
export function copyOf({ task, project, branch, mode, given, metric, budget, roles: chosen }: Run): Drafts {
  const text = (value: string[] | string | number | boolean | undefined) =>
    Array.isArray(value) ? value.join("\n") : value ? String(value) : "";
  const entries = Object.entries({
    ...given,
    task,
    workspace: project,
    worktree: branch?.worktree && "yes",
    mode,
    [metric?.maximize ? "maximize" : "minimize"]: metric?.command,
    target: metric?.target?.toString(),
    max_rounds: budget.rounds,
    max_cost_usd: budget.cost_usd?.toFixed(2),
    max_tokens: budget.tokens,
    max_duration: budget.duration_seconds && `${budget.duration_seconds}s`,
  });
  for (const role of roles) {
    const { agent, model, effort } = chosen[role] ?? {};
    entries.push([`${role}.agent`, agent], [`${role}.model`, model], [`${role}.effort`, effort]);
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, text(value)]));
}
