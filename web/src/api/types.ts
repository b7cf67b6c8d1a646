// The forms that docs/api.md describes.

export type Status =
  "queued" | "running" | "retrying" | "waiting" | "interrupted" | "stopped" | "incomplete" | "failed" | "completed" | "damaged";
export type GateKind = "question" | "blocked" | "stall" | "check" | "service" | "provider" | "environment" | "tool" | "confirm";
export type Verdict = "met" | "unmet" | "unknown";
export type Outcome = "open" | "ok" | "failed" | "cut";
export type Verb = "answer" | "tell" | "stop" | "abort" | "resume";
export type Limit = "rounds" | "cost" | "tokens" | "duration" | "until";

export const roles = ["manager", "executor", "auditor", "reporter"] as const;
export type Role = (typeof roles)[number];

export interface Server {
  version: string;
  now: string;
  only_run?: string;
  can_create: boolean;
}
export interface Choice {
  agent: string;
  model?: string;
  effort?: string;
}
export interface Budget {
  rounds: number;
  cost_usd?: number;
  tokens?: number;
  duration_seconds?: number;
  until?: string;
}
export interface Agent {
  name: string;
  installed: boolean;
  install?: string;
  efforts?: string[];
}
export interface Defaults {
  mode: string;
  checks: string[];
  roles: Record<Role, Choice>;
  budget: Budget;
}
export interface Options {
  roots: string[];
  workspaces: string[];
  agents: Agent[];
  defaults?: Defaults;
  problem?: string;
  warnings?: string[];
}

export interface Summary {
  id: string;
  status: Status;
  reason?: string;
  task?: string;
  workspace?: string;
  project?: string;
  round: number;
  requirements_met: number;
  requirements_total: number;
  cost_usd: number | null;
  no_longer_proven?: boolean;
  unspent?: boolean;
  gate?: { id: string; kind: GateKind };
  created_at?: string;
  updated_at?: string;
}

export interface Gate {
  id: string;
  kind: GateKind;
  message: string;
  why?: string;
  choices?: string[];
  deadline?: string;
}
export interface Failure {
  kind: string;
  message: string;
}
export interface Finding {
  id: string;
  status: Verdict;
  evidence?: string;
}
export interface Requirement extends Finding {
  text: string;
}
export interface Usage {
  cost_usd?: number | null;
  input_tokens?: number;
  output_tokens?: number;
  cache_write_tokens?: number;
  estimated?: boolean;
  unpriced_episodes?: number;
}

export interface Run {
  id: string;
  status: Status;
  reason: string;
  task: string;
  workspace: string;
  project: string;
  round: number;
  max_rounds: number;
  gate?: Gate;
  failure?: Failure;
  retry?: { agent: string; attempt: number; wake_at: string };
  escalated_to?: Choice;
  requirements: Requirement[];
  checks: { command: string; passed: boolean; exit_code: number }[];
  usage: Usage;
  checkpoint: number;
  caveats?: string[];
  reply?: string;
  created_at: string;
  updated_at: string;
  seq: number;
  activity?: string;
  episode?: Episode;
  actions: Verb[];
  limit?: Limit;
  spent?: Limit[];
  no_checkpoint?: boolean;
  amended?: boolean;
  mode: string;
  roles: Record<Role, Choice>;
  budget: Budget;
  max_attempts: number;
  worked_seconds: number;
  provider_seconds: number;
  check_commands: string[];
  services?: { name: string; command: string; ready: string; problem?: string }[];
  instructions: { at: string; question?: string; text: string }[];
}

export interface Created extends Run {
  notes?: string[];
  warnings?: string[];
}

export interface RoundHead {
  n: number;
  title: string;
  outcome: Outcome;
  start: string;
  end?: string;
  from_checkpoint: number;
  to_checkpoint: number;
  requirements_met: number;
  requirements_total: number;
  cost_usd: number | null;
  problem?: string;
}
export interface Round extends RoundHead {
  plan?: Plan;
  claim?: string;
  screenshot?: string;
  episodes: Episode[];
  checks: Check[];
  audits: Audit[];
  events: RunEvent[];
}
export interface Plan {
  next: "execute" | "ask" | "done" | "blocked";
  task?: string;
  acceptance?: string[];
  notes?: string;
  question?: string;
  reason?: string;
  assumption?: string;
}
export interface Episode extends Choice {
  n: number;
  role: Role;
  closing?: boolean;
  start: string;
  end?: string;
  outcome: Outcome;
  usage: Usage;
  failure?: Failure;
  flaw?: string;
}
export interface Check {
  command: string;
  passed: boolean;
  verdict: string;
  seconds: number;
  output?: string;
  url?: string;
}
export interface Audit {
  episode: number;
  passed: boolean;
  integrity: "clean" | "suspect" | "violation";
  aligned: boolean;
  summary?: string;
  findings?: Finding[];
  void?: boolean;
}
export interface RunEvent {
  seq: number;
  at: string;
  tone: "faint" | "plain" | "good" | "warning" | "bad";
  text: string;
}
export interface Step {
  id: number;
  episode: number;
  kind: "text" | "tool_call" | "tool_result" | "usage" | "notice";
  call_id?: string;
  tool?: string;
  text?: string;
  input?: unknown;
  is_error?: boolean;
  images?: string[];
  usage?: Usage;
}

export interface Span {
  id: number;
  kind: "episode" | "checks" | "wait" | "gate" | "mark";
  round: number;
  start: string;
  end?: string;
  outcome: Outcome;
  role?: Role;
  text?: string;
  total_cost_usd?: number;
}
export interface Timeline {
  seq: number;
  spans: Span[];
}

export type FileMode = "file" | "executable" | "link";
export interface Change {
  path: string;
  status: "added" | "modified" | "deleted" | "ignored";
  old_mode?: FileMode;
  mode?: FileMode;
  renamed_from?: string;
  added: number;
  removed: number;
  binary?: boolean;
  image?: boolean;
  patch: string;
  cut?: boolean;
  url?: string;
}
export interface Diff {
  from: number;
  to: number;
  files: Change[];
  omitted?: number;
}
export interface StoredFile {
  name: string;
  size: number;
  image?: boolean;
  url: string;
}
export interface FileText {
  text: string;
  cut?: boolean;
}

export interface Settings {
  roles?: Partial<Record<Role, Partial<Choice>>>;
  mode?: string;
  checks?: string[];
  max_rounds?: number;
  max_cost_usd?: number;
  max_tokens?: number;
  max_duration?: string;
  until?: string;
}

export interface Resumption extends Settings {
  text?: string;
  rounds?: number;
}

export interface ErrorBody {
  error?: { message: string };
}
