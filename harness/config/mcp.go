package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/match"
)

// addServers validates the servers that the top layer declared and adds them, in the order written.
func (d *draft) addServers(entries []entry) error {
	l := d.top()
	done := map[string]bool{}
	for _, e := range entries {
		if !strings.HasPrefix(e.key, "mcp.") || done[e.name] {
			continue
		}
		done[e.name] = true
		server := *l.servers.at(e.name)
		server.Name, server.Own = e.name, !l.untrusted
		if server.Roles == nil {
			server.Roles = []episode.Role{episode.Executor, episode.Auditor}
		}
		switch {
		case slices.ContainsFunc(d.Settings.MCP, func(s settings.MCPServer) bool { return s.Name == e.name }):
			d.ignore(l, "mcp."+e.name, errServerTaken)
		case (server.Command == "") == (server.URL == ""):
			return e.fail(fmt.Errorf("server %s needs a command or a url; give exactly one of them", e.name))
		case server.URL != "" && len(server.Args)+len(server.Env) > 0:
			return e.fail(fmt.Errorf("server %s has a url, so no program would get its args or env; remove them", e.name))
		case l.untrusted && hasExpansion(server):
			d.ignore(l, "mcp."+e.name, errServerReads)
		case len(server.Roles) > 0:
			d.Settings.MCP = append(d.Settings.MCP, server)
		}
	}
	return nil
}

// hasExpansion finds the forms that agent CLIs replace with a variable or a
// file, which would hand a project the secrets that it may not pass.
func hasExpansion(server settings.MCPServer) bool {
	texts := slices.Concat([]string{server.Command, server.URL}, server.Args, slices.Collect(maps.Values(server.Env)))
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, "$") || strings.Contains(text, "{env:") || strings.Contains(text, "{file:")
	})
}

func serverCommand(v any) (string, error) {
	if _, err := storable(v); err != nil {
		return "", err
	}
	return word(v)
}

func serverRoles(v any) ([]episode.Role, error) {
	roles, err := listOf(func(v any) (episode.Role, error) { return oneOf(v, episode.Roles()) })(v)
	// An empty list stays apart from an absent one: it turns the server off.
	return append([]episode.Role{}, unique(roles)...), err
}

// localLogin is the address of a test database, whose password guards nothing.
var localLogin = match.Regexp(`^\w[\w+]*://[^/@\s]+@(localhost|127\.0\.0\.1)([:/][^@?]*)?$`)

func setVariables(v any) (map[string]string, error) {
	values, ok := v.(map[string]any)
	if !ok {
		return nil, wrongType(v, `a table, such as { LOG_LEVEL = "info" }`)
	}
	env := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, err := variableName(name); err != nil {
			return nil, err
		}
		value := values[name]
		switch value.(type) {
		case int64, bool:
			value = fmt.Sprint(value)
		}
		written, err := text(value)
		if err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
		if agentenv.SecretName(name) || (agentenv.SecretValue(written) && !localLogin().MatchString(written)) {
			return nil, fmt.Errorf("%s looks like a secret, and settings are stored with the run; export it in your shell and write pass = [%q]", name, name)
		}
		env[name] = written
	}
	return env, nil
}

func variableName(v any) (string, error) {
	name, err := variablePattern(v)
	if err == nil && strings.HasSuffix(name, "*") {
		return "", fmt.Errorf("%s is a pattern; name each variable in full", quote(name))
	}
	return name, err
}

func variablePattern(v any) (string, error) {
	pattern, err := word(v)
	name := strings.TrimSuffix(pattern, "*")
	switch {
	case strings.Contains(pattern, "="):
		// The value is not repeated: it may be a secret.
		return "", errors.New("an entry holds a value; give only the variable's name, and export the value in your shell")
	case err != nil:
		return "", err
	case name == "" || strings.ContainsAny(name, "*$ "):
		return "", fmt.Errorf(`%s is not a variable's name; write it like "DATABASE_URL", or "MYAPP_*" for a prefix`, quote(pattern))
	case agentenv.Reserved(proc.VariableName(name)):
		return "", fmt.Errorf("%s is vigil's own and never reaches an agent; use another name", quote(pattern))
	}
	return proc.VariableName(pattern), nil
}
