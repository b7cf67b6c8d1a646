package agentenv

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// agentTokenVariable holds the token that agents get in place of the operator's own.
const agentTokenVariable = "VIGIL_AGENT_GH_TOKEN"

type gitSetting struct{ key, value string }

// gitOverrides outrank every config file. An empty helper clears the list so
// far, the helpers for one URL included.
var gitOverrides = []gitSetting{
	{"credential.helper", ""}, {"core.askPass", ""},
	{"commit.gpgSign", "false"}, {"tag.gpgSign", "false"}, {"tag.forceSignAnnotated", "false"}, {"push.gpgSign", "false"},
}

// Harden returns an agent's or a check's environment with git's own ways to a
// credential turned off, and the stand-in token from the current one. What the
// user passed by name stays in force: GIT_ASKPASS, SSH_ASKPASS, and credential
// helpers set through GIT_CONFIG_COUNT. Hardening twice changes nothing more.
func Harden(env, current map[string]string) map[string]string {
	hard := map[string]string{}
	maps.Copy(hard, env)
	hard["GIT_TERMINAL_PROMPT"] = "0"
	if hard["SSH_ASKPASS"] == "" {
		hard["SSH_ASKPASS_REQUIRE"] = "never"
	}
	overrideGit(hard)

	delete(hard, agentTokenVariable)
	if token := current[agentTokenVariable]; token != "" {
		hard["GH_TOKEN"], hard["GITHUB_TOKEN"] = token, token
	}
	if hard["GH_TOKEN"]+hard["GITHUB_TOKEN"] != "" && hard["GH_CONFIG_DIR"] == "" {
		// Even with a token, gh gives up on a config that it may not read.
		hard["GH_CONFIG_DIR"] = "/nonexistent/gh"
	}
	return hard
}

func overrideGit(env map[string]string) {
	var passed, helpers []gitSetting
	count, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"]) // what is no number counts nothing
	for i := range min(count, len(env)) {
		// Git refuses to run if a key is missing, as one is when pass leaves it out.
		switch s := (gitSetting{env["GIT_CONFIG_KEY_"+strconv.Itoa(i)], env["GIT_CONFIG_VALUE_"+strconv.Itoa(i)]}); {
		case s.key == "" || slices.Contains(gitOverrides, s):
		case isHelper(s.key):
			helpers = append(helpers, s)
		default:
			passed = append(passed, s)
		}
	}
	all := slices.Concat(passed, gitOverrides, helpers)
	env["GIT_CONFIG_COUNT"] = strconv.Itoa(len(all))
	for i, s := range all {
		env["GIT_CONFIG_KEY_"+strconv.Itoa(i)], env["GIT_CONFIG_VALUE_"+strconv.Itoa(i)] = s.key, s.value
	}
}

func isHelper(key string) bool {
	key = strings.ToLower(key)
	return strings.HasPrefix(key, "credential.") && strings.HasSuffix(key, ".helper")
}
