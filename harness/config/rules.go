package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/model/settings"
)

func addRules(d *draft, e entry) error {
	tables, err := tablesIn(e.value, "policy.rules")
	if err != nil {
		return err
	}
	var ids, allowing []string
	for i, table := range tables {
		r, err := readRule(table, i+1)
		if err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
		if slices.Contains(ids, r.ID) {
			return fmt.Errorf("rule %d: the id %s is taken; give each rule its own", i+1, quote(r.ID))
		}
		ids = append(ids, r.ID)
		if d.top().untrusted {
			if r.Decision == settings.Allow {
				allowing = append(allowing, r.ID)
				continue
			}
			r.ID = policy.ProjectRule + r.ID
		}
		d.Settings.Policy.Rules = append(d.Settings.Policy.Rules, r)
	}
	for _, id := range allowing {
		d.ignore(d.top(), fmt.Sprintf("%s (rule %s)", e.label, id), errAllowRule)
	}
	return nil
}

func readRule(table map[string]any, position int) (settings.Rule, error) {
	r := settings.Rule{ID: strconv.Itoa(position)}
	err := readers{
		"id":       into(&r.ID, ruleID),
		"decision": into(&r.Decision, decision),
		"tool":     into(&r.Tool, pattern),
		"command":  into(&r.Command, pattern),
		"path":     into(&r.Path, pattern),
	}.read(table)
	switch {
	case err != nil:
		return r, err
	case r.Decision == "":
		return r, errors.New(`has no decision; add decision = "allow", "ask" or "deny"`)
	case r.Tool+r.Command+r.Path == "":
		return r, errors.New(`has nothing to match; add a tool, command or path, or tool = "*" for every call`)
	}
	return r, nil
}

func ruleID(v any) (string, error) {
	if n, ok := v.(int64); ok {
		v = strconv.FormatInt(n, 10)
	}
	id, err := text(v)
	// A rule's id has no colon, so that none can pass for a project's.
	if err == nil && !validName(id, "_. -") {
		return "", errors.New("is not a valid name; use up to 64 letters, digits, dots, - and _, beginning with a letter or digit")
	}
	return id, err
}

func decision(v any) (settings.Decision, error) {
	return oneOf(v, []settings.Decision{settings.Allow, settings.Ask, settings.Deny})
}

func pattern(v any) (string, error) {
	const most = 500
	s, err := storable(v)
	s = strings.TrimSpace(s)
	switch {
	case err != nil:
		return "", err
	case s == "":
		return "", errors.New(`is empty; leave it out, or write "*" to match anything`)
	case len(s) > most:
		return "", fmt.Errorf("is longer than %d characters; shorten it with *", most)
	}
	return s, nil
}
