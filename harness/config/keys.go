package config

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// setter reads one entry into the draft.
type setter func(*draft, entry) error

// keys is every setting: how it is read, where it goes, and what a project's
// file may do with it. A * stands for the name of a role, agent, server or event.
var keys = withKindKeys(map[string]setter{
	"run.agent":              agentField(func(d *draft, _ string) *string { return &d.top().general.Agent }),
	"run.model":              field(word, anyValue, func(d *draft, _ string) *string { return &d.top().general.Model }),
	"run.effort":             field(effort, anyValue, func(d *draft, _ string) *string { return &d.top().general.Effort }),
	"run.mode":               field(mode, noLooserMode, func(d *draft, _ string) *settings.Mode { return &d.Settings.Mode }),
	"run.checks":             addChecks,
	"run.setup":              field(storable, anyValue, func(d *draft, _ string) *string { return &d.Settings.Setup }),
	"run.check_timeout":      field(positiveDuration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.CheckTimeout }),
	"run.max_rounds":         field(rounds, noHigher, func(d *draft, _ string) *int { return &d.Settings.Budget.Rounds }),
	"run.max_cost":           setCost,
	"run.max_tokens":         field(tokens, noLooserLimit, func(d *draft, _ string) *int64 { return &d.Settings.Budget.Tokens }),
	"run.max_duration":       field(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Budget.Duration }),
	"run.until":              setUntil,
	"run.question_timeout":   field(duration, noLongerWait, func(d *draft, _ string) *time.Duration { return &d.Settings.QuestionTimeout }),
	"run.confirm_completion": field(boolean, onlyTo(true), func(d *draft, _ string) *bool { return &d.Settings.ConfirmCompletion }),
	"run.keep_awake":         field(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.KeepAwake }),
	"run.screenshot":         userField(boolean, func(d *draft, _ string) *bool { return &d.Settings.Screenshot }),
	"run.billing":            userField(billing, func(d *draft, _ string) *settings.Payer { return &d.billing }),
	"run.isolation":          field(isolated, onlyOn, func(d *draft, _ string) **bool { return &d.top().isolation.all }),

	"roles.*.agent":    agentField(func(d *draft, role string) *string { return &d.top().roles.at(role).Agent }),
	"roles.*.model":    field(word, anyValue, func(d *draft, role string) *string { return &d.top().roles.at(role).Model }),
	"roles.*.effort":   field(effort, anyValue, func(d *draft, role string) *string { return &d.top().roles.at(role).Effort }),
	"roles.*.timeout":  field(positiveDuration, noHigher, func(d *draft, role string) *time.Duration { return &d.roles.at(role).Timeout }),
	"roles.*.fallback": setFallback,
	escalationKey:      setEscalation,

	"agents.*.kind":              userOnly(setKind),
	"agents.*.argv":              userOnly(setArgv),
	"agents.*.base_url":          userField(baseURL, func(d *draft, name string) *string { return &d.agents.at(name).BaseURL }),
	"agents.*.model":             knownAgent(field(word, anyValue, func(d *draft, name string) *string { return &d.top().models.at(name).Model })),
	"agents.*.effort":            knownAgent(field(effort, anyValue, func(d *draft, name string) *string { return &d.top().models.at(name).Effort })),
	"agents.*.billing":           userOnly(setBilling),
	"agents.*.isolation":         knownAgent(field(isolated, onlyOn, func(d *draft, name string) **bool { return d.top().isolation.agents.at(name) })),
	"agents.*.price.input":       userField(dollars, func(d *draft, name string) *float64 { return &d.price(name).Input }),
	"agents.*.price.output":      userField(dollars, func(d *draft, name string) *float64 { return &d.price(name).Output }),
	"agents.*.price.cache_read":  userField(dollars, func(d *draft, name string) *float64 { return &d.price(name).CacheRead }),
	"agents.*.price.cache_write": userField(dollars, func(d *draft, name string) *float64 { return &d.price(name).CacheWrite }),

	"retry.max_attempts":   field(attempts, noHigher, func(d *draft, _ string) *int { return &d.Settings.Retry.MaxAttempts }),
	"retry.base":           field(duration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.Base }),
	"retry.cap":            field(positiveDuration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.Cap }),
	"retry.max_total":      field(positiveDuration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.MaxTotal }),
	"retry.max_reset_wait": field(duration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.MaxResetWait }),
	"retry.fallback_after": field(duration, noHigher, func(d *draft, _ string) *time.Duration { return &d.Settings.Retry.FallbackAfter }),
	"retry.allow_overage":  field(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Retry.AllowOverage }),

	"watchdog.first_output": field(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Watchdog.FirstOutput }),
	"watchdog.idle":         field(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Watchdog.Idle }),
	"watchdog.tool_idle":    field(duration, noLooserLimit, func(d *draft, _ string) *time.Duration { return &d.Settings.Watchdog.ToolIdle }),

	"env.pass": userField(listOf(variablePattern), func(d *draft, _ string) *[]string { return &d.Settings.Pass }),

	// Under another shell, the user's own checks and hooks would mean something else.
	"shell.dialect": userField(dialect, func(d *draft, _ string) *settings.Dialect { return &d.Settings.Shell.Dialect }),
	"shell.path":    userOnly(setShellPath),

	"policy.hardline":         field(negated, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Policy.NoHardline }),
	"policy.web":              field(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Policy.Web }),
	"policy.approval_timeout": field(duration, noLongerWait, func(d *draft, _ string) *time.Duration { return &d.Settings.Policy.ApprovalTimeout }),
	"policy.rules":            addRules,

	"sandbox.enabled":         field(negated, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Sandbox.Off }),
	"sandbox.writable":        userOnly(setWritable),
	"sandbox.readable":        userOnly(setReadable),
	"sandbox.audit_read_only": field(boolean, onlyTo(true), func(d *draft, _ string) *bool { return &d.Settings.Sandbox.AuditReadOnly }),

	"hooks.*": userOnly(addHooks),
	notifyKey: userOnly(addTargets),

	"serve.listen":          userField(listenAddress, func(d *draft, _ string) *string { return &d.Serve.Listen }),
	"serve.workspace_roots": userOnly(setRoots),
	"serve.tls_cert":        optionalPath(func(d *draft) *string { return &d.Serve.TLSCert }),
	"serve.tls_key":         optionalPath(func(d *draft) *string { return &d.Serve.TLSKey }),
	"serve.behind_proxy":    userField(boolean, func(d *draft, _ string) *bool { return &d.Serve.BehindProxy }),
	"serve.public_url":      userOnly(setPublicURL),
	"serve.max_parallel":    userField(rounds, func(d *draft, _ string) *int { return &d.Serve.MaxParallel }),
	"serve.allowed_hosts":   userOnly(setHosts),

	"services.*.command": field(storable, anyValue, func(d *draft, name string) *string { return &d.top().services.at(name).Command }),
	"services.*.ready":   field(storable, anyValue, func(d *draft, name string) *string { return &d.top().services.at(name).Ready }),
	"services.*.timeout": field(positiveDuration, anyValue, func(d *draft, name string) *time.Duration { return &d.top().services.at(name).Timeout }),
	"services.*.restart": field(negated, anyValue, func(d *draft, name string) *bool { return &d.top().services.at(name).NoRestart }),

	"mcp.*.command": field(serverCommand, anyValue, func(d *draft, name string) *string { return &d.top().servers.at(name).Command }),
	"mcp.*.args":    field(listOf(storable), anyValue, func(d *draft, name string) *[]string { return &d.top().servers.at(name).Args }),
	"mcp.*.url":     field(baseURL, anyValue, func(d *draft, name string) *string { return &d.top().servers.at(name).URL }),
	"mcp.*.env":     field(serverEnv, anyValue, func(d *draft, name string) *map[string]string { return &d.top().servers.at(name).Env }),
	"mcp.*.pass":    userField(listOf(variableName), func(d *draft, name string) *[]string { return &d.top().servers.at(name).Pass }),
	"mcp.*.roles":   field(serverRoles, anyValue, func(d *draft, name string) *[]episode.Role { return &d.top().servers.at(name).Roles }),
})

const notifyKey = "notify"

// keyAliases are the names that the retry variables suggest.
var keyAliases = map[string]string{
	"retry.base_seconds":      "retry.base",
	"retry.cap_seconds":       "retry.cap",
	"retry.max_total_seconds": "retry.max_total",
}

// field parses a value and stores it, if it is trusted or the rule allows it.
func field[T any](parse func(any) (T, error), allowed rule[T], place func(*draft, string) *T) setter {
	return func(d *draft, e entry) error {
		value, err := parse(e.value)
		if err != nil {
			return err
		}
		target := place(d, e.name)
		if d.top().untrusted && !allowed(*target, value) {
			return errLoosens
		}
		*target = value
		return nil
	}
}

func userField[T any](parse func(any) (T, error), place func(*draft, string) *T) setter {
	return userOnly(field(parse, anyValue, place))
}

func addChecks(d *draft, e entry) error {
	checks, err := listOf(check)(e.value)
	d.Settings.Checks = unique(slices.Concat(d.Settings.Checks, checks))
	return err
}

func setCost(d *draft, e entry) error {
	set := field(dollars, d.noLooserCost, func(d *draft, _ string) *float64 { return &d.Settings.Budget.CostUSD })
	if err := set(d, e); err != nil {
		return err
	}
	d.CostChosen, d.Settings.Budget.CostByDefault = true, false
	return nil
}

func setUntil(d *draft, e entry) error {
	parse := func(v any) (time.Time, error) { return deadline(v, d.in.Now) }
	return field(parse, noLater, func(d *draft, _ string) *time.Time { return &d.Settings.Budget.Until })(d, e)
}

// unique keeps the first of each value.
func unique[T comparable](values []T) []T {
	var kept []T
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
