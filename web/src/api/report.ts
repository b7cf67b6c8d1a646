import type { Choice, Failure, Requirement, Role, Status } from "./types";

export interface ReportCost {
  usd: number | null;
  estimated?: boolean;
  unpriced_episodes?: number;
  tokens: number;
}

export interface ReportFile {
  path: string;
  status: "added" | "modified" | "deleted" | "ignored";
  added: number;
  removed: number;
  binary?: boolean;
  mode_only?: boolean;
  sensitive?: "test" | "check_config" | "named_by_check";
}

export interface Report {
  id: string;
  task: string;
  status: Status;
  proven: boolean;
  why: string;
  failure?: Failure;
  rounds: number;
  branch?: string;
  repository?: string;
  publication?: { commit: string; remote: string; pull_request?: string; behind?: boolean };
  requirements: (Requirement & { stale?: boolean })[];
  checks: { command: string; passed: boolean | null; passed_before: boolean | null; verdict: string; stale?: boolean }[];
  files: ReportFile[];
  tests_changed: ReportFile[];
  files_error?: string;
  dropped: { id: string; how: string; round: number; text: string }[];
  instructions: { question?: string; text: string }[];
  assumptions: { question?: string; assumed: string }[];
  denied: { call: string; reason: string; times: number }[];
  warnings: string[];
  escalations: (Choice & { from_round: number; back_in_round?: number })[];
  time: { working_seconds: number; provider_seconds: number; gate_seconds: number; queued_seconds: number };
  cost: ReportCost;
  roles: { role: Role; played_by: Choice[]; episodes: number; seconds: number; cost: ReportCost }[];
  next: { lead: string; command: string }[];
}

export interface Night {
  runs: Report[];
  latest?: { id: string };
}
