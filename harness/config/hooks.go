package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	defaultHookTimeout = 10 * time.Minute
	commandHook        = "command"

	errHookEvent ignoredError = "vigil has no such event; its hooks are Stop, PreCompact and PreToolUse"
	errHookIf    ignoredError = "as in Claude Code, a hook with if runs only for a tool call; remove that key"
	errHookType  ignoredError = `vigil runs only hooks of type "command"`
)

var hookEvents = []settings.HookEvent{settings.StopHook, settings.PreCompactHook, settings.PreToolUseHook}

func addHooks(d *draft, e entry) error {
	at := slices.IndexFunc(hookEvents, func(event settings.HookEvent) bool {
		return strings.EqualFold(string(event), strings.ReplaceAll(match.Normal(e.name), "_", ""))
	})
	if at < 0 {
		return errHookEvent
	}
	groups, err := tablesIn(e.value, e.label)
	if err != nil {
		return err
	}
	for i, group := range groups {
		if err := d.addHookGroup(settings.Hook{Event: hookEvents[at]}, group, e.label); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

// addHookGroup reads a matcher with its list of hooks, or with the keys of a single hook.
func (d *draft) addHookGroup(hook settings.Hook, group map[string]any, label string) error {
	var handlers []map[string]any
	listed, short := false, map[string]any{}
	for key, value := range group {
		var err error
		switch match.Normal(key) {
		case "matcher":
			hook.Matcher, err = matcher(value)
		case "hooks":
			listed = true
			handlers, err = tablesIn(value, label+".hooks")
		default:
			short[key] = value
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	if !listed {
		handlers = []map[string]any{short}
	} else if len(short) > 0 {
		return fmt.Errorf("has a list of hooks, so only matcher may stand beside it; move the other keys under [[%s.hooks]]", label)
	}
	for _, handler := range handlers {
		if err := d.addHook(hook, handler, label); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) addHook(hook settings.Hook, handler map[string]any, label string) error {
	for key, value := range handler {
		// Another type has keys of its own, which are no mistake.
		if kind, ok := value.(string); ok && match.Normal(key) == "type" && match.Normal(kind) != commandHook {
			d.ignore(d.top(), fmt.Sprintf("%s (type %s)", label, quote(kind)), errHookType)
			return nil
		}
	}
	var shell, onFailure string
	var rewakes bool
	err := readers{
		"type":          into(new(string), text),
		"statusMessage": into(new(string), text),
		"command":       into(&hook.Command, storable),
		"timeout":       into(&hook.Timeout, positiveDuration),
		"args":          into(&hook.Args, hookArguments),
		"if":            into(&hook.If, permissionRule),
		"async":         into(&hook.Async, boolean),
		"asyncRewake":   into(&rewakes, boolean),
		"once":          into(new(bool), boolean),
		"shell":         into(&shell, func(v any) (string, error) { return oneOf(v, []string{"bash", "powershell"}) }),
		"onFailure":     into(&onFailure, func(v any) (string, error) { return oneOf(v, []string{"continue", "block"}) }),
	}.read(handler)
	if err != nil {
		return err
	}
	if strings.TrimSpace(hook.Command) == "" {
		return errors.New(`has no command; add command = "path/to/script"`)
	}
	if hook.If != "" && hook.Event != settings.PreToolUseHook {
		d.ignore(d.top(), label, errHookIf)
		return nil
	}
	hook.Async, hook.FailsClosed = hook.Async || rewakes, onFailure == "block"
	hook.Shell = map[string]settings.Dialect{"bash": settings.Posix, "powershell": settings.PowerShell}[shell]
	hook.Timeout = cmp.Or(hook.Timeout, defaultHookTimeout)
	d.Settings.Hooks = append(d.Settings.Hooks, hook)
	return nil
}

func matcher(v any) (string, error) {
	s, err := text(v)
	if err != nil || s == "*" {
		return "", err
	}
	if _, err := regexp.Compile(s); err != nil {
		return "", fmt.Errorf(`%s is not a regular expression (%w); write it like "Edit|Write" or "mcp__.*"`, quote(s), err)
	}
	return s, nil
}

// hookArguments keeps an empty list apart from an absent one.
func hookArguments(v any) ([]string, error) {
	args, err := listOf(storable)(v)
	return append([]string{}, args...), err
}

var ruleForm = match.Regexp(`^[\w*-]+(\((?s:.*)\))?$`)

func permissionRule(v any) (string, error) {
	rule, err := storable(v)
	if rule = strings.TrimSpace(rule); err == nil && !ruleForm().MatchString(rule) {
		err = fmt.Errorf(`%s is not a permission rule; write one like "Bash(git *)" or "Edit(*.ts)"`, quote(rule))
	}
	return rule, err
}
