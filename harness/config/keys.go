package config

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// key is one setting. Its flag, variable, API field, default and row in the manual all come from here.
type key struct {
	// name is its path in a TOML file. A * stands for the name of a role, agent, server or event.
	name string
	// flag is its flag, and then the placeholder for its value. ROLE stands for each role.
	flag     string
	variable string
	// field is its API field, where that is not the last part of its name. Only a run's key with a flag has one.
	field string
	// initial is its default, written as in a flag. unset says what holds where no one value does.
	initial, unset string
	about          string
	read           reader
}

var keyTable = slices.Concat(runKeys, proofKeys, metricKeys, splitKeys, kindKeys, roleKeys, agentKeys, timeoutKeys, safetyKeys, extraKeys, serveKeys, forgeKeys)

// keys finds a setting by its name.
var keys = func() map[string]key {
	byName := make(map[string]key, len(keyTable))
	for _, k := range keyTable {
		byName[k.name] = k
	}
	return byName
}()

// The keys that code asks about by name.
const (
	AgentKey       = "run.agent"
	ModeKey        = "run.mode"
	ChecksKey      = "run.checks"
	SetupKey       = "run.setup"
	HiddenFilesKey = "run.hidden_files"
	RoundsKey      = "run.max_rounds"
	escalationKey  = "roles.*.escalate_to"
	notifyKey      = "notify"
)

// keyAliases are the names that the retry variables suggest.
var keyAliases = map[string]string{
	"retry.base_seconds":      "retry.base",
	"retry.cap_seconds":       "retry.cap",
	"retry.max_total_seconds": "retry.max_total",
}

var runKeys = []key{
	{name: AgentKey, flag: "agent AGENT", variable: "VIGIL_AGENT", unset: "the first one installed",
		about: "the agent for every role: a built-in one, or a name from `[agents]`",
		read:  agentField(func(d *draft, _ string) *string { return &d.top().general.Agent })},
	{name: "run.model", flag: "model MODEL", variable: "VIGIL_MODEL", unset: "the CLI's own",
		about: "the model for the roles on the main agent",
		read:  anySource(word, func(d *draft, _ string) *string { return &d.top().general.Model })},
	{name: "run.effort", flag: "effort LEVEL", variable: "VIGIL_EFFORT", unset: "the CLI's own",
		about: "the reasoning effort for the roles on the main agent, such as `low` or `high`",
		read:  anySource(effort, func(d *draft, _ string) *string { return &d.top().general.Effort })},
	{name: ModeKey, flag: "mode MODE", variable: "VIGIL_MODE", initial: "workspace-write",
		about: "what agents may change: `read-only`, `workspace-write` or `full-access`",
		read:  tighten(mode, noLooserMode, func(d *draft, _ string) *settings.Mode { return &d.Settings.Mode })},
	{name: ChecksKey, flag: "check CMD",
		about: "a shell command that must pass before the run can complete",
		read:  add(check, func(d *draft) *[]string { return &d.Settings.Checks })},
	{name: SetupKey, flag: "setup CMD",
		about: "a shell command that prepares a worktree run's clone, at the start and for the closing proof; given as a flag, any run's workspace",
		read:  anySource(storable, func(d *draft, _ string) *string { return &d.Settings.Setup })},
	{name: "run.check_timeout", initial: "30m",
		about: "the limit on one check",
		read:  tighten(positiveDuration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.CheckTimeout })},
	{name: RoundsKey, flag: "max-rounds N", variable: "VIGIL_MAX_ROUNDS", initial: "25",
		about: "stop after this many rounds in all",
		read:  tighten(rounds, noHigher, func(d *draft, _ string) *int { return &d.Settings.Budget.Rounds })},
	{name: "run.max_cost", flag: "max-cost USD", variable: "VIGIL_MAX_COST", field: "max_cost_usd", unset: "50, unless a subscription pays or the model is local",
		about: "stop at this cost in USD; 0 is no cap",
		read:  custom[float64](mayTighten, setCost)},
	{name: "run.max_daily_cost", flag: "max-daily-cost USD", variable: "VIGIL_MAX_DAILY_COST", field: "max_daily_cost_usd", initial: "200",
		about: "stop when all runs have cost this much in 24 hours, or `max_cost` if that is more; 0 is no cap",
		read:  tighten(dollars, noLooserLimit, func(d *draft, _ string) *float64 { return &d.Settings.Budget.DailyUSD })},
	{name: "run.max_tokens", flag: "max-tokens N", variable: "VIGIL_MAX_TOKENS", initial: "0",
		about: "stop after this many tokens, not counting cache reads; 0 is no cap",
		read:  tighten(tokens, noLooserLimit, func(d *draft, _ string) *int64 { return &d.Settings.Budget.Tokens })},
	{name: "run.max_duration", flag: "max-duration DURATION", variable: "VIGIL_MAX_DURATION", initial: "0",
		about: "stop after working for this long, such as `90m` or `8h`; 0 is no limit",
		read:  tighten(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Budget.Duration })},
	{name: "run.until", flag: "until TIME", initial: "none",
		about: "stop at this local time, such as `07:00`, `7am` or `\"2030-01-31 07:00\"`; `none` is no deadline",
		read:  custom[string](mayTighten, setUntil)},
	{name: "run.question_timeout", initial: "30m",
		about: "how long a question waits for you; 0 is forever",
		read:  tighten(duration, noLongerWait, func(d *draft, _ string) *time.Duration { return &d.Settings.QuestionTimeout })},
	{name: "run.confirm_completion", initial: "false",
		about: "ask you before a proven run completes",
		read:  tighten(boolean, onlyTo(true), func(d *draft, _ string) *bool { return &d.Settings.ConfirmCompletion })},
	{name: "run.keep_awake", initial: "true",
		about: "keep the machine from sleeping",
		read:  tighten(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.KeepAwake })},
	{name: "run.store_poll", initial: "5s",
		about: "how often a run, or a server, asks its store for news",
		read:  userOnly(positiveDuration, func(d *draft, _ string) *time.Duration { return &d.Settings.StorePoll })},
	{name: "run.screenshot", initial: "false",
		about: "capture the screen after each step, and let agents, checks and services reach it",
		read:  userOnly(boolean, func(d *draft, _ string) *bool { return &d.Settings.Screenshot })},
	{name: "run.billing", initial: "auto",
		about: "who must pay: `subscription` withholds API keys, `api_key` refuses to start without one, and `local` says that the model is free",
		read:  userOnly(billing, func(d *draft, _ string) *settings.Payer { return &d.billing })},
	{name: "run.isolation", initial: "false",
		about: "keep the account's plugins, skills, hooks and memory out of every agent",
		read:  tighten(isolated, onlyOn, func(d *draft, _ string) **bool { return &d.top().isolation.all })},
}

var roleKeys = []key{
	{name: "roles.*.agent", flag: "ROLE-agent AGENT", unset: "the main agent",
		about: "the agent for the ROLE",
		read:  agentField(func(d *draft, role string) *string { return &d.top().roles.at(role).Agent })},
	{name: "roles.*.model", flag: "ROLE-model MODEL", unset: "that agent's",
		about: "the model for the ROLE",
		read:  anySource(word, func(d *draft, role string) *string { return &d.top().roles.at(role).Model })},
	{name: "roles.*.effort", flag: "ROLE-effort LEVEL", unset: "that agent's",
		about: "the reasoning effort for the ROLE",
		read:  anySource(effort, func(d *draft, role string) *string { return &d.top().roles.at(role).Effort })},
	{name: "roles.*.timeout", flag: "ROLE-timeout DURATION",
		about: "the limit on one episode of the ROLE",
		read:  tighten(positiveDuration, noHigher, func(d *draft, role string) *time.Duration { return &d.roles.at(role).Timeout })},
	{name: "roles.*.fallback",
		about: "a list of `\"agent\"` or `\"agent:model\"`, which take over when the provider fails",
		read:  custom[[]string](maySet, setFallback)},
	{name: escalationKey, flag: "escalate-to AGENT[:MODEL]", initial: "none",
		about: "a stronger executor, which takes over after two failed steps until one passes",
		read:  custom[string](maySet, setEscalation)},
}

var agentKeys = []key{
	{name: "agents.*.kind",
		about: "a built-in agent, `acp` for one that speaks the Agent Client Protocol, or `command` for any other CLI",
		read:  custom[string](mayNot, setKind)},
	{name: "agents.*.argv", unset: "the kind's program",
		about: "the program and its leading arguments. A bare name is looked up in `PATH`; a relative path starts at the config file",
		read:  custom[[]string](mayNot, setArgv)},
	{name: "agents.*.base_url", unset: "the CLI's own",
		about: "the provider's address, with no credentials in it",
		read:  userOnly(baseURL, func(d *draft, name string) *string { return &d.agents.at(name).BaseURL })},
	{name: "agents.*.model", unset: "the CLI's own",
		about: "this agent's usual model",
		read:  knownAgent(anySource(word, func(d *draft, name string) *string { return &d.top().models.at(name).Model }))},
	{name: "agents.*.effort", unset: "the CLI's own",
		about: "this agent's usual reasoning effort",
		read:  knownAgent(anySource(effort, func(d *draft, name string) *string { return &d.top().models.at(name).Effort }))},
	{name: "agents.*.billing", unset: "as in `[run]`",
		about: "who must pay for this agent",
		read:  custom[string](mayNot, setBilling)},
	{name: "agents.*.isolation", unset: "as in `[run]`",
		about: "keep the account's plugins, skills, hooks and memory out of this agent",
		read:  knownAgent(tighten(isolated, onlyOn, func(d *draft, name string) **bool { return d.top().isolation.agents.at(name) }))},
	{name: "agents.*.price.input",
		about: "USD per million input tokens, where the CLI reports no cost",
		read:  userOnly(dollars, func(d *draft, name string) *float64 { return &d.price(name).Input })},
	{name: "agents.*.price.output",
		about: "the same for output tokens",
		read:  userOnly(dollars, func(d *draft, name string) *float64 { return &d.price(name).Output })},
	{name: "agents.*.price.cache_read", unset: "`price.input`",
		about: "the same for cache reads",
		read:  userOnly(dollars, func(d *draft, name string) *float64 { return &d.price(name).CacheRead })},
	{name: "agents.*.price.cache_write", unset: "`price.input`",
		about: "the same for cache writes",
		read:  userOnly(dollars, func(d *draft, name string) *float64 { return &d.price(name).CacheWrite })},
}

var timeoutKeys = []key{
	{name: "retry.max_attempts", variable: "VIGIL_PROVIDER_RETRY_MAX_ATTEMPTS", initial: "8",
		about: "retries after a rate limit or a network failure; 0 fails at once",
		read:  tighten(attempts, noHigher, func(d *draft, _ string) *int { return &d.Settings.Retry.MaxAttempts })},
	{name: "retry.base", variable: "VIGIL_PROVIDER_RETRY_BASE_SECONDS", initial: "60s",
		about: "the first wait, which then doubles",
		read:  tighten(duration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.Base })},
	{name: "retry.cap", variable: "VIGIL_PROVIDER_RETRY_CAP_SECONDS", initial: "15m",
		about: "the longest wait, even if below `base`",
		read:  tighten(positiveDuration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.Cap })},
	{name: "retry.max_total", variable: "VIGIL_PROVIDER_RETRY_MAX_TOTAL_SECONDS", initial: "2h",
		about: "all waits together",
		read:  tighten(positiveDuration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.MaxTotal })},
	{name: "retry.max_reset_wait", initial: "12h",
		about: "the longest wait for a usage window whose reset time is known",
		read:  tighten(duration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.MaxResetWait })},
	{name: "retry.fallback_after", initial: "5m",
		about: "a longer wait than this goes to a fallback agent",
		read:  tighten(duration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.FallbackAfter })},
	{name: "retry.allow_overage", initial: "false",
		about: "go on at extra cost once a usage window is spent",
		read:  tighten(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Retry.AllowOverage })},

	{name: "watchdog.first_output", initial: "5m",
		about: "the longest silence before an agent's first output",
		read:  tighten(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Watchdog.FirstOutput })},
	{name: "watchdog.idle", initial: "15m",
		about: "the longest silence after that",
		read:  tighten(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Watchdog.Idle })},
	{name: "watchdog.tool_idle", initial: "45m",
		about: "the longest silence while a tool call is open",
		read:  tighten(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Watchdog.ToolIdle })},
}

var safetyKeys = []key{
	{name: "env.pass",
		about: "more variables, by name or as `\"PREFIX_*\"`",
		read:  userOnly(listOf(variablePattern), func(d *draft, _ string) *[]string { return &d.Settings.Pass })},
	{name: "env.set",
		about: "a table of variables to set. `$NAME` in a value is another that the run gets, such as `$VIGIL_PORT`",
		read:  userOnly(setVariables, func(d *draft, _ string) *map[string]string { return &d.Settings.Set })},

	// Under another shell, the user's own checks and hooks would mean something else.
	{name: "shell.dialect", initial: "auto",
		about: "`posix`, `powershell` or `cmd`. `auto` goes by the name in `path`, and else is `cmd` on Windows and `posix` elsewhere",
		read:  userOnly(dialect, func(d *draft, _ string) *settings.Dialect { return &d.Settings.Shell.Dialect })},
	{name: "shell.path", unset: "the dialect's usual shell",
		about: "the shell's full path, or its name on `PATH`",
		read:  custom[string](mayNot, setShellPath)},

	{name: "policy.hardline", initial: "true",
		about: "refuse what wrecks a machine, in every mode",
		read:  tighten(negated, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Policy.NoHardline })},
	{name: "policy.web", initial: "false",
		about: "give the executor and the auditor their CLI's web tools",
		read:  tighten(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Policy.Web })},
	{name: "policy.approval_timeout", initial: "10m",
		about: "how long a tool call waits for you before it is denied; 0 is forever",
		read:  tighten(duration, noLongerWait, func(d *draft, _ string) *time.Duration { return &d.Settings.Policy.ApprovalTimeout })},
	{name: "policy.rules",
		about: "`[[policy.rules]]` tables: a `decision` (`allow`, `ask` or `deny`), one or more of `tool`, `command` and `path`, and an `id` (default: its position, from 1)",
		read:  custom[settings.Rule](mayTighten, addRules)},

	{name: "sandbox.enabled", initial: "true",
		about: "turn it off only for work that cannot run under Landlock, such as `sudo` or bubblewrap",
		read:  tighten(negated, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Sandbox.Off })},
	{name: "sandbox.writable",
		about: "more paths that every agent and check may write. They never open a workspace that is read-only to it",
		read:  custom[[]string](mayNot, setWritable)},
	{name: "sandbox.readable",
		about: "more paths in your home or in `/tmp` that they may read, tokens and all",
		read:  custom[[]string](mayNot, setReadable)},
	{name: "sandbox.sockets",
		about: "more Unix sockets, or directories of them, that they may connect to",
		read:  custom[[]string](mayNot, setSockets)},
	{name: "sandbox.network", unset: "no limit",
		about: "the only hosts that they may reach, beside the agents' providers: `example.com`, `*.example.com` or `localhost:5432`",
		read:  custom[[]string](mayNot, setNetwork)},
	{name: "sandbox.audit_read_only", initial: "false",
		about: "keep every audit from writing the workspace",
		read:  tighten(boolean, onlyTo(true), func(d *draft, _ string) *bool { return &d.Settings.Sandbox.AuditReadOnly })},
}

var extraKeys = []key{
	// These two hold lists of tables, whose keys the manual describes.
	{name: "hooks.*", read: custom[settings.Hook](mayNot, addHooks)},
	{name: notifyKey, read: custom[settings.Target](mayNot, addTargets)},

	{name: "services.*.command",
		about: "a shell command that runs it",
		read:  anySource(storable, func(d *draft, name string) *string { return &d.top().services.at(name).Command })},
	{name: "services.*.ready",
		about: "a shell command that passes only while it is up",
		read:  anySource(storable, func(d *draft, name string) *string { return &d.top().services.at(name).Ready })},
	{name: "services.*.timeout", unset: "`1m`",
		about: "how long it may take to get ready",
		read:  anySource(positiveDuration, func(d *draft, name string) *time.Duration { return &d.top().services.at(name).Timeout })},
	{name: "services.*.restart", initial: "true",
		about: "restart it after each step, so that it never runs old code",
		read:  anySource(negated, func(d *draft, name string) *bool { return &d.top().services.at(name).NoRestart })},

	{name: "mcp.*.command",
		about: "the server's program, unless it has a `url`",
		read:  anySource(serverCommand, func(d *draft, name string) *string { return &d.top().servers.at(name).Command })},
	{name: "mcp.*.args",
		about: "the program's arguments",
		read:  anySource(listOf(storable), func(d *draft, name string) *[]string { return &d.top().servers.at(name).Args })},
	{name: "mcp.*.url",
		about: "the server's address",
		read:  anySource(baseURL, func(d *draft, name string) *string { return &d.top().servers.at(name).URL })},
	{name: "mcp.*.env",
		about: "variables for the program. They are stored with the run, so what looks like a secret is refused",
		read:  anySource(setVariables, func(d *draft, name string) *map[string]string { return &d.top().servers.at(name).Env })},
	{name: "mcp.*.pass",
		about: "the full names of secrets to take from your environment. The agents in the server's roles get them",
		read:  userOnly(listOf(variableName), func(d *draft, name string) *[]string { return &d.top().servers.at(name).Pass })},
	{name: "mcp.*.startup_timeout", unset: "`2m`",
		about: "how long the server may take to start",
		read:  anySource(positiveDuration, func(d *draft, name string) *time.Duration { return &d.top().servers.at(name).StartupTimeout })},
	{name: "mcp.*.timeout", unset: "`30m`",
		about: "how long it may take to answer one call",
		read:  anySource(positiveDuration, func(d *draft, name string) *time.Duration { return &d.top().servers.at(name).Timeout })},
	{name: "mcp.*.roles", unset: "`[\"executor\", \"auditor\"]`",
		about: "the roles that get the server; `[]` turns it off",
		read:  anySource(serverRoles, func(d *draft, name string) *[]episode.Role { return &d.top().servers.at(name).Roles })},
}

var serveKeys = []key{
	{name: "serve.listen", flag: "listen ADDR", initial: DefaultListen,
		about: "the address to listen on; port 0 picks a free one. Beyond loopback it needs TLS, or a proxy",
		read:  userOnly(listenAddress, func(d *draft, _ string) *string { return &d.Serve.Listen })},
	{name: "serve.workspace_roots", flag: "workspace-root DIR", unset: "the current directory, unless that is your home or above it",
		about: "a directory in and below which the dashboard may start runs",
		read:  custom[[]string](mayNot, setRoots)},
	{name: "serve.tls_cert", flag: "tls-cert FILE",
		about: "serve HTTPS with the certificate in this PEM file",
		read:  optionalPath(func(d *draft) *string { return &d.Serve.TLSCert })},
	{name: "serve.tls_key", flag: "tls-key FILE",
		about: "the PEM file with the certificate's private key",
		read:  optionalPath(func(d *draft) *string { return &d.Serve.TLSKey })},
	{name: "serve.behind_proxy", flag: "behind-proxy", initial: "false",
		about: "allow plain HTTP beyond loopback, as a proxy in front does the TLS",
		read:  userOnly(boolean, func(d *draft, _ string) *bool { return &d.Serve.BehindProxy })},
	{name: "serve.public_url",
		about: "where notifications link to. Its host is allowed too, and it is stored with a run",
		read:  custom[string](mayNot, setPublicURL)},
	{name: "serve.max_parallel", flag: "max-parallel N", initial: "1",
		about: "start a queued run only while fewer runs than this are at work",
		read:  userOnly(rounds, func(d *draft, _ string) *int { return &d.Serve.MaxParallel })},
	{name: "serve.store", flag: "store GIT_URL",
		about: "also show and steer the runs that this git remote keeps",
		read:  userOnly(text, func(d *draft, _ string) *string { return &d.Serve.Store })},
	{name: "serve.allowed_hosts",
		about: "further names that the dashboard is reached by",
		read:  custom[[]string](mayNot, setHosts)},
}
