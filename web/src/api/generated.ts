// Generated from the Go types by 'npm run generate'. Do not edit.

export type Mode = "full-access" | "read-only" | "workspace-write";
export type Status =
  "completed" | "damaged" | "failed" | "incomplete" | "interrupted" | "queued" | "retrying" | "running" | "stopped" | "waiting";
export type Tone = "bad" | "faint" | "good" | "plain" | "strong" | "warning";
export type Group = "archived" | "attention" | "finished" | "queued" | "waiting" | "working";
export type GateKind =
  | "baseline"
  | "blocked"
  | "branch"
  | "check"
  | "confirm"
  | "environment"
  | "plan"
  | "provider"
  | "question"
  | "service"
  | "stall"
  | "tool"
  | "trust";
export type WordsRule = "answer" | "guide" | "instruct" | "refuse";
export type FailureKind =
  "authentication" | "context_overflow" | "model_unavailable" | "network" | "other" | "quota" | "rate_limit" | "timeout";
export type Verdict = "met" | "unknown" | "unmet";
export type CheckKind = "final" | "hidden" | "metric" | "setup";
export type TaskStatus = "dropped" | "landed" | "parked" | "ready" | "running" | "waiting";
export type FeedbackKind = "ci" | "conflict" | "remark" | "thread";
export type FeedbackOutcome = "answered" | "declined" | "fixed";
export type Role = "auditor" | "executor" | "manager" | "reporter";
export type Outcome = "cut" | "failed" | "ok" | "open";
export type Verb = "abort" | "amend" | "answer" | "interrupt" | "resume" | "stop" | "tell" | "withdraw";
export type Limit = "cost" | "daily_cost" | "duration" | "rounds" | "tokens" | "until" | "whole";
export type StepKind = "notice" | "text" | "tool_call" | "tool_result" | "usage";
export type SpanKind = "checks" | "episode" | "gate" | "mark" | "wait";
export type Move = "ask" | "blocked" | "done" | "execute" | "split";
export type Integrity = "clean" | "suspect" | "violation";
export type FileStatus = "added" | "deleted" | "ignored" | "modified";
export type FileMode = "executable" | "file" | "link";
export type TestChange = "check_config" | "named_by_check" | "test";

export interface Bodies {
  Server?: Server;
  Options?: Options;
  ErrorBody?: ErrorBody;
  Summary?: Summary;
  Removed?: Removed;
  Run?: Run;
  Created?: Created;
  RunEvent?: RunEvent;
  Step?: Step;
  Timeline?: Timeline;
  RoundHead?: RoundHead;
  Round?: Round;
  Diff?: Diff;
  StoredFile?: StoredFile;
  FileText?: FileText;
  Night?: Night;
  Decided?: Decided;
  Spending?: Spending;
  Settings?: Settings;
  CreateRequest?: CreateRequest;
  ResumeRequest?: ResumeRequest;
  AnswerRequest?: AnswerRequest;
  TellRequest?: TellRequest;
  PublishRequest?: PublishRequest;
  RestoreRequest?: RestoreRequest;
  ArchiveRequest?: ArchiveRequest;
}
export interface Server {
  version: string;
  now: string;
  only_run?: string;
  can_create: boolean;
  store?: string;
}
export interface Options {
  roots: string[];
  workspaces: string[];
  agents: Agent[];
  defaults?: Defaults;
  problem?: string;
  warnings?: string[];
}
export interface Agent {
  name: string;
  installed: boolean;
  install?: string;
  efforts?: string[];
}
export interface Defaults {
  mode: Mode;
  checks: string[];
  roles: {
    auditor?: Choice;
    executor?: Choice;
    manager?: Choice;
    reporter?: Choice;
  };
  budget: Budget;
}
export interface Choice {
  agent: string;
  model?: string;
  effort?: string;
}
export interface Budget {
  rounds: number;
  cost_usd?: number;
  daily_cost_usd?: number;
  tokens?: number;
  duration_seconds?: number;
  until?: string;
}
export interface ErrorBody {
  error: Problem;
}
export interface Problem {
  code: string;
  message: string;
  field?: string;
}
export interface Summary {
  id: string;
  status: Status;
  reason?: string;
  proven: boolean;
  needs_attention: boolean;
  label: string;
  tone: Tone;
  group: Group;
  task: string;
  workspace: string;
  project?: string;
  branch?: string;
  round: number;
  requirements_met: number;
  requirements_total: number;
  requirements_proven: number;
  requirements_stale?: number;
  cost_usd: number | null;
  gate?: GateSummary;
  queue?: Ticket;
  waits_for?: QueueWait;
  created_at?: string;
  updated_at?: string;
  parent?: string;
  task_counts?: TaskCounts;
  stored?: boolean;
  machine?: string;
  following?: boolean;
  publish_due?: boolean;
  no_longer_proven?: boolean;
  cost_is_partial?: boolean;
  cost_is_estimated?: boolean;
  unspent?: boolean;
}
export interface GateSummary {
  id: string;
  kind: GateKind;
  title: string;
}
export interface Ticket {
  at?: string;
  after?: string;
}
export interface QueueWait {
  proof?: string;
  stranded?: string;
  workspace?: string;
}
export interface TaskCounts {
  total: number;
  landed: number;
  running: number;
  waiting: number;
  parked: number;
}
export interface Removed {
  id: string;
}
export interface Run {
  id: string;
  status: Status;
  reason: string;
  proven: boolean;
  needs_attention: boolean;
  label: string;
  tone: Tone;
  group: Group;
  task: string;
  workspace: string;
  project: string;
  round: number;
  max_rounds: number;
  supervisor_pid: number;
  worker_pid: number;
  gate?: Gate;
  failure?: Failure;
  retry?: Retry;
  escalated_to?: Choice;
  requirements: Requirement[];
  checks: LatestCheck[];
  closing_proof?: Closing;
  outputs?: string[];
  usage: TotalUsage;
  checkpoint: number;
  best: Best;
  metric?: Metric;
  concerns?: Concern[];
  tasks?: Task[];
  parent?: string;
  branch?: Branch;
  publication?: Publication;
  restored?: Restored;
  restarts?: number;
  store?: Store;
  issue?: string;
  pull_request?: PullRequest;
  caveats?: string[];
  reply?: string;
  created_at: string;
  updated_at: string;
  ended_at?: string;
  seq: number;
  activity?: string;
  episode?: Episode;
  actions: Verb[];
  limit?: Limit;
  spent?: Limit[];
  no_checkpoint?: boolean;
  amended?: boolean;
  mode: Mode;
  roles: {
    auditor?: Choice;
    executor?: Choice;
    manager?: Choice;
    reporter?: Choice;
  };
  budget: Budget;
  max_attempts: number;
  worked_seconds: number;
  provider_seconds: number;
  check_commands: string[];
  closing_commands?: string[];
  instructions: Instruction[];
  services?: Service[];
  trials?: Trial[];
  given: Given;
}
export interface Gate {
  id: string;
  kind: GateKind;
  message: string;
  why?: string;
  choices?: string[];
  deadline?: string;
  form: GateForm;
  writes?: HeldWrite[];
  fix?: string;
  waivable?: string[];
}
export interface GateForm {
  title: string;
  words: WordsRule;
  proceed?: string;
  refuse?: string;
  prompt?: string;
  correct?: string;
  reread?: string;
  again?: string;
  always?: string;
  does?: string[];
  words_instead?: boolean;
  countdown?: string;
}
export interface HeldWrite {
  path: string;
  patch: string;
  blind?: boolean;
}
export interface Failure {
  kind: FailureKind;
  message: string;
}
export interface Retry {
  agent: string;
  attempt: number;
  wake_at: string;
}
export interface Requirement {
  id: string;
  text: string;
  status: Verdict;
  evidence?: string;
  stale?: boolean;
  tone: Tone;
}
export interface LatestCheck {
  command: string;
  kind?: CheckKind;
  passed: boolean;
  verdict: string;
  exit_code: number;
  log?: string;
  by: string;
  excused?: boolean;
  flaky?: boolean;
  tests?: Tests;
  stale?: boolean;
  tone: Tone;
}
export interface Tests {
  passed: number;
  failed: number;
  skipped: number;
  fixed: number;
  added: number;
  still_failing?: Names;
  broken?: Names;
  missing?: Names;
  problem?: string;
}
export interface Names {
  first?: string[];
  count?: number;
}
export interface Closing {
  passed: boolean;
  left_out?: Names;
  originals?: Names;
  originals_failing?: LatestCheck[];
}
export interface TotalUsage {
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  estimated?: boolean;
  unpriced_episodes?: number;
}
export interface Best {
  checkpoint: number;
  round: number;
}
export interface Metric {
  command: string;
  maximize?: boolean;
  target?: number;
  unit?: string;
  baseline: number | null;
  best: number | null;
  checkpoint: number;
  gain: number;
  margin: number;
  summary: string;
}
export interface Concern {
  round: number;
  text: string;
}
export interface Task {
  id: string;
  run: string;
  status: Status;
  landed: boolean;
  stage: TaskStatus;
  why?: string;
  tone: Tone;
  task: string;
  after?: string[];
  commit?: string;
}
export interface Branch {
  name: string;
  repository: string;
  worktree: boolean;
  base: string;
  commit?: string;
  remote?: string;
  title?: string;
  body?: string;
}
export interface Publication {
  commit: string;
  remote: string;
  branch: string;
  pull_request?: string;
  link?: string;
  behind?: boolean;
}
export interface Restored {
  to: number;
  kept: number;
  back?: boolean;
}
export interface Store {
  url: string;
  task_queue?: string;
  machine?: string;
  elsewhere?: boolean;
}
export interface PullRequest {
  url?: string;
  following: boolean;
  summary?: string;
  follow_ups: number;
  max_follow_ups: number;
  feedback?: Feedback[];
}
export interface Feedback {
  id: string;
  kind: FeedbackKind;
  subject: string;
  url?: string;
  outcome?: FeedbackOutcome;
  reply?: string;
  posted?: string;
}
export interface Episode {
  n: number;
  role: Role;
  agent: string;
  model?: string;
  effort?: string;
  closing?: boolean;
  start: string;
  end?: string;
  outcome: Outcome;
  usage: Usage;
  failure?: Failure;
  flaw?: string;
}
export interface Usage {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  cost_usd?: number;
  estimated?: boolean;
}
export interface Instruction {
  at: string;
  question?: string;
  text: string;
  by_vigil?: boolean;
}
export interface Service {
  name: string;
  command: string;
  ready: string;
  problem?: string;
}
export interface Trial {
  round: number;
  idea: string;
  checkpoint: number;
  measurement?: Measurement;
  kept: boolean;
  why?: string;
}
export interface Measurement {
  samples?: number[];
  value: number;
  margin: number;
  unit?: string;
}
export interface Given {
  checks?: string[];
  final_checks?: string[];
  hidden_checks?: string[];
  hidden_files?: string;
  protect?: string[];
  junit?: string[];
  known_failures?: boolean;
  setup?: string;
  parallel?: number;
  attempts?: number;
  review_plan?: boolean;
}
export interface Created {
  id: string;
  status: Status;
  reason: string;
  proven: boolean;
  needs_attention: boolean;
  label: string;
  tone: Tone;
  group: Group;
  task: string;
  workspace: string;
  project: string;
  round: number;
  max_rounds: number;
  supervisor_pid: number;
  worker_pid: number;
  gate?: Gate;
  failure?: Failure;
  retry?: Retry;
  escalated_to?: Choice;
  requirements: Requirement[];
  checks: LatestCheck[];
  closing_proof?: Closing;
  outputs?: string[];
  usage: TotalUsage;
  checkpoint: number;
  best: Best;
  metric?: Metric;
  concerns?: Concern[];
  tasks?: Task[];
  parent?: string;
  branch?: Branch;
  publication?: Publication;
  restored?: Restored;
  restarts?: number;
  store?: Store;
  issue?: string;
  pull_request?: PullRequest;
  caveats?: string[];
  reply?: string;
  created_at: string;
  updated_at: string;
  ended_at?: string;
  seq: number;
  activity?: string;
  episode?: Episode;
  actions: Verb[];
  limit?: Limit;
  spent?: Limit[];
  no_checkpoint?: boolean;
  amended?: boolean;
  mode: Mode;
  roles: {
    auditor?: Choice;
    executor?: Choice;
    manager?: Choice;
    reporter?: Choice;
  };
  budget: Budget;
  max_attempts: number;
  worked_seconds: number;
  provider_seconds: number;
  check_commands: string[];
  closing_commands?: string[];
  instructions: Instruction[];
  services?: Service[];
  trials?: Trial[];
  given: Given;
  notes?: string[];
  warnings?: string[];
}
export interface RunEvent {
  seq: number;
  at: string;
  type: string;
  round: number;
  episode?: number;
  tone: Tone;
  text: string;
  data?: unknown;
}
export interface Step {
  id: number;
  episode: number;
  kind: StepKind;
  call_id?: string;
  tool?: string;
  text?: string;
  input?: unknown;
  is_error?: boolean;
  images?: string[];
  usage?: Usage;
}
export interface Timeline {
  seq: number;
  spans: Span[];
}
export interface Span {
  id: number;
  kind: SpanKind;
  round: number;
  start: string;
  end?: string;
  outcome: Outcome;
  role?: Role;
  episode?: number;
  text?: string;
  total_cost_usd?: number;
  cost_is_partial?: boolean;
  cost_is_estimated?: boolean;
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
  failed_checks?: number;
  restarts?: number;
  cost_is_partial?: boolean;
  cost_is_estimated?: boolean;
}
export interface Round {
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
  failed_checks?: number;
  restarts?: number;
  cost_is_partial?: boolean;
  cost_is_estimated?: boolean;
  seq: number;
  plan?: Plan;
  claim?: string;
  screenshot?: string;
  episodes: Episode[];
  checks: Check[];
  audits: Audit[];
  events: RunEvent[];
}
export interface Plan {
  requirements?: PlannedRequirement[];
  notes?: string;
  next: Move;
  task?: string;
  acceptance?: string[];
  question?: string;
  choices?: string[];
  reason?: string;
  assumption?: string;
  outputs?: string[];
  then?: PlannedStep[];
  tasks?: PlannedTask[];
  revert?: boolean;
  checks?: string[];
  learned?: string[];
}
export interface PlannedRequirement {
  id: string;
  text: string;
  status?: Verdict;
  evidence?: string;
  checkpoint?: number;
}
export interface PlannedStep {
  task: string;
  acceptance?: string[];
}
export interface PlannedTask {
  id: string;
  task: string;
  acceptance?: string[];
  after?: string[];
  done?: Work;
  executor?: Choice;
}
export interface Work {
  run: string;
  from: string;
  to: string;
  lockfiles?: Lockfile[];
}
export interface Lockfile {
  path: string;
  blob: string;
  was?: string;
}
export interface Check {
  command: string;
  kind?: CheckKind;
  part?: string;
  passed: boolean;
  verdict: string;
  exit_code: number;
  seconds: number;
  output?: string;
  url?: string;
}
export interface Audit {
  passed: boolean;
  integrity: Integrity;
  aligned: boolean;
  summary?: string;
  findings?: Finding[];
  justification?: string;
  concerns?: string[];
  learned?: string[];
  reply?: string;
  description?: Section[];
  episode: number;
  closing?: boolean;
  void?: boolean;
}
export interface Finding {
  id: string;
  status: Verdict;
  evidence?: string;
  outcome?: FeedbackOutcome;
  reply?: string;
}
export interface Section {
  heading: string;
  text: string;
}
export interface Diff {
  from: number;
  to: number;
  files: Change[];
  omitted?: number;
}
export interface Change {
  path: string;
  status: FileStatus;
  old_mode?: FileMode;
  mode?: FileMode;
  renamed_from?: string;
  added: number;
  removed: number;
  binary?: boolean;
  image?: boolean;
  patch: string;
  cut?: boolean;
  line_endings?: string;
  only_line_endings?: boolean;
  url?: string;
}
export interface StoredFile {
  name: string;
  size: number;
  image?: boolean;
  url: string;
}
export interface FileText {
  text: string;
  size: number;
  cut?: boolean;
}
export interface Night {
  since: string;
  runs: Report[];
  archived?: number;
  latest?: Summary;
}
export interface Report {
  id: string;
  status: Status;
  proven: boolean;
  needs_attention: boolean;
  label: string;
  tone: Tone;
  group: Group;
  why: string;
  failure?: Failure;
  task: string;
  workspace: string;
  reply?: string;
  rounds: number;
  created_at?: string;
  updated_at?: string;
  branch?: string;
  repository?: string;
  publication?: Publication;
  pull_request?: PullRequest;
  behind?: Lag;
  tasks: Task[];
  parent?: string;
  instructions: ReportInstruction[];
  requirements: Requirement[];
  checks: ReportCheck[];
  closing_proof?: Closing;
  outputs?: string[];
  best: Best;
  best_note?: string;
  metric?: Metric;
  trials: Trial[];
  reverted: Attempt[];
  concerns: Concern[];
  files: ReportFile[];
  tests_changed: ReportFile[];
  files_error?: string;
  dropped: ReportDropped[];
  assumptions: ReportAssumption[];
  denied: ReportDenial[];
  warnings: string[];
  escalations: ReportEscalation[];
  time: ReportTime;
  cost: ReportCost;
  roles: ReportRole[];
  next: Advice[];
}
export interface Lag {
  base: string;
  commits: number;
  merges: boolean;
  conflicts?: Names;
}
export interface ReportInstruction {
  question?: string;
  text: string;
}
export interface ReportCheck {
  command: string;
  passed: boolean | null;
  passed_before: boolean | null;
  verdict: string;
  stale?: boolean;
  tone: Tone;
  log?: string;
  by: string;
  kind?: CheckKind;
  excused?: boolean;
  flaky?: boolean;
  tests?: Tests;
}
export interface Attempt {
  round: number;
  task: string;
  checkpoint: number;
  why: string;
}
export interface ReportFile {
  path: string;
  status: FileStatus;
  added: number;
  removed: number;
  renamed_from?: string;
  binary?: boolean;
  mode_only?: boolean;
  sensitive?: TestChange;
  only_adds?: boolean;
}
export interface ReportDropped {
  id: string;
  how: string;
  round: number;
  text: string;
}
export interface ReportAssumption {
  question?: string;
  assumed: string;
}
export interface ReportDenial {
  call: string;
  reason: string;
  times: number;
}
export interface ReportEscalation {
  agent: string;
  model?: string;
  effort?: string;
  from_round: number;
  back_in_round?: number;
}
export interface ReportTime {
  working_seconds: number;
  provider_seconds: number;
  gate_seconds: number;
  queued_seconds: number;
}
export interface ReportCost {
  usd: number | null;
  estimated?: boolean;
  unpriced_episodes?: number;
  tokens: number;
}
export interface ReportRole {
  role: Role;
  played_by: Choice[];
  episodes: number;
  seconds: number;
  cost: ReportCost;
}
export interface Advice {
  lead: string;
  command: string;
}
export interface Decided {
  id: string;
  status: Status;
  reason: string;
  proven: boolean;
  needs_attention: boolean;
  label: string;
  tone: Tone;
  group: Group;
  task: string;
  workspace: string;
  project: string;
  round: number;
  max_rounds: number;
  supervisor_pid: number;
  worker_pid: number;
  gate?: Gate;
  failure?: Failure;
  retry?: Retry;
  escalated_to?: Choice;
  requirements: Requirement[];
  checks: LatestCheck[];
  closing_proof?: Closing;
  outputs?: string[];
  usage: TotalUsage;
  checkpoint: number;
  best: Best;
  metric?: Metric;
  concerns?: Concern[];
  tasks?: Task[];
  parent?: string;
  branch?: Branch;
  publication?: Publication;
  restored?: Restored;
  restarts?: number;
  store?: Store;
  issue?: string;
  pull_request?: PullRequest;
  caveats?: string[];
  reply?: string;
  created_at: string;
  updated_at: string;
  ended_at?: string;
  seq: number;
  activity?: string;
  episode?: Episode;
  actions: Verb[];
  limit?: Limit;
  spent?: Limit[];
  no_checkpoint?: boolean;
  amended?: boolean;
  mode: Mode;
  roles: {
    auditor?: Choice;
    executor?: Choice;
    manager?: Choice;
    reporter?: Choice;
  };
  budget: Budget;
  max_attempts: number;
  worked_seconds: number;
  provider_seconds: number;
  check_commands: string[];
  closing_commands?: string[];
  instructions: Instruction[];
  services?: Service[];
  trials?: Trial[];
  given: Given;
  steps: PlanStep[];
  warnings?: string[];
  plan?: string;
  catches_up?: boolean;
}
export interface PlanStep {
  tone: Tone;
  text: string;
  items?: string[];
  quote?: string;
}
export interface Spending {
  spent_usd: number;
  cap_usd?: number;
  cost_is_partial?: boolean;
  cost_is_estimated?: boolean;
}
export interface Settings {
  agent?: string;
  model?: string;
  effort?: string;
  mode?: string;
  checks?: string[];
  setup?: string;
  max_rounds?: number;
  max_cost_usd?: number;
  max_daily_cost_usd?: number;
  max_tokens?: number;
  max_duration?: string;
  until?: string;
  final_checks?: string[];
  hidden_checks?: string[];
  hidden_files?: string;
  protect?: string[];
  junit?: string[];
  known_failures?: boolean;
  include_ignored?: string[];
  minimize?: string;
  maximize?: string;
  target?: number;
  parallel?: number;
  attempts?: number;
  review_plan?: boolean;
  claude_isolation?: boolean;
  claude_allowed_plugins?: string[];
  claude_allowed_skills?: string[];
  roles?: {
    manager?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
    executor?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
      escalate_to?: string;
    };
    auditor?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
    reporter?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
  };
}
export interface CreateRequest {
  task?: string;
  workspace?: string;
  issue?: string;
  pr?: string;
  merge?: string[];
  publish?: boolean;
  follow?: boolean;
  id?: string;
  worktree?: boolean;
  base?: string;
  queue?: boolean;
  at?: string;
  after?: string;
  store?: boolean;
  task_queue?: string;
  agent?: string;
  model?: string;
  effort?: string;
  mode?: string;
  checks?: string[];
  setup?: string;
  max_rounds?: number;
  max_cost_usd?: number;
  max_daily_cost_usd?: number;
  max_tokens?: number;
  max_duration?: string;
  until?: string;
  final_checks?: string[];
  hidden_checks?: string[];
  hidden_files?: string;
  protect?: string[];
  junit?: string[];
  known_failures?: boolean;
  include_ignored?: string[];
  minimize?: string;
  maximize?: string;
  target?: number;
  parallel?: number;
  attempts?: number;
  review_plan?: boolean;
  claude_isolation?: boolean;
  claude_allowed_plugins?: string[];
  claude_allowed_skills?: string[];
  roles?: {
    manager?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
    executor?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
      escalate_to?: string;
    };
    auditor?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
    reporter?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
  };
}
export interface ResumeRequest {
  text?: string;
  rounds?: number;
  reread_services?: boolean;
  base?: string;
  take_over?: boolean;
  agent?: string;
  model?: string;
  effort?: string;
  mode?: string;
  checks?: string[];
  setup?: string;
  max_rounds?: number;
  max_cost_usd?: number;
  max_daily_cost_usd?: number;
  max_tokens?: number;
  max_duration?: string;
  until?: string;
  final_checks?: string[];
  hidden_checks?: string[];
  hidden_files?: string;
  protect?: string[];
  junit?: string[];
  known_failures?: boolean;
  include_ignored?: string[];
  minimize?: string;
  maximize?: string;
  target?: number;
  parallel?: number;
  attempts?: number;
  review_plan?: boolean;
  claude_isolation?: boolean;
  claude_allowed_plugins?: string[];
  claude_allowed_skills?: string[];
  roles?: {
    manager?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
    executor?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
      escalate_to?: string;
    };
    auditor?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
    reporter?: {
      agent?: string;
      model?: string;
      effort?: string;
      timeout?: string;
    };
  };
}
export interface AnswerRequest {
  gate: string;
  text?: string;
  choice?: number;
  deny?: boolean;
  typed?: boolean;
  always?: boolean;
  again?: boolean;
}
export interface TellRequest {
  text: string;
}
export interface PublishRequest {
  pr?: boolean;
  draft?: boolean;
  follow?: boolean;
  branch?: string;
  force?: boolean;
  checkpoint?: number;
  dry_run?: boolean;
  plan?: string;
}
export interface RestoreRequest {
  round?: number;
  checkpoint?: number;
  ignored?: boolean;
}
export interface ArchiveRequest {
  undo?: boolean;
}
