package machine

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
	"github.com/vigil/vigil/internal/text/textfile"
)

var (
	// aboutSecret names where a secret is or how it is used, not the secret.
	aboutSecret = match.Regexp(`(?i)^GIT_CONFIG_KEY_|_(FILE|PATH|DIR|SOCK|URL|HOST|DOMAIN|MODE|TYPE|METHOD|PROVIDER|BACKEND|HELPER|USER|USERNAME|NAME|TTL)$`)
	// stockValues protect nothing, and are common words in any output.
	stockValues = strings.Fields(`password postgres changeme placeholder disabled required optional external`)

	word   = match.Regexp(`^([A-Za-z]?[a-z]{0,19}|[A-Z]{1,20})\d{0,2}$|^\d{1,8}$`)
	number = match.Regexp(`^[+-]?[\d.]{1,15}$`)
	// address is a URL or a host, with or without a port.
	address   = match.Regexp(`^[a-z][\w+]*://\S+$|^[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?$`)
	separator = match.Regexp(`[-_.,:/ ?=&+]+`)
)

// Secrets lists, in order, the values to mask: those of every credential in the
// environment, whether or not an agent gets it, and those of the variables that
// the run keeps by name, unless they are plainly harmless.
func Secrets(s settings.Settings, env map[string]string) []string {
	kept := map[string]bool{}
	for _, part := range environments(s) {
		for _, name := range part.Secrets {
			kept[name] = true
		}
	}
	var values []string
	for _, target := range s.Notify.Targets {
		values = append(values, env[target.URLEnv], env[target.TokenEnv])
	}
	for name, value := range env {
		namedSecret := agentenv.SecretName(name) && !aboutSecret().MatchString(name)
		suspect := kept[name] || agentenv.SecretName(name)
		likelySecret := namedSecret || (suspect && !isPlain(value))
		if agentenv.SecretValue(value) || (likelySecret && !isPath(value)) {
			values = append(values, value)
			values = append(values, slices.DeleteFunc(agentenv.SecretParts(value), isPath)...)
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return value == "" || slices.Contains(stockValues, strings.ToLower(value)) })
	slices.Sort(values)
	return slices.Compact(values)
}

// isPath must not be taken in by a key in base64 that starts with a slash.
func isPath(value string) bool {
	if strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") {
		return true
	}
	rest, absolute := strings.CutPrefix(value, "/")
	if !absolute {
		return false
	}
	top, _, _ := strings.Cut(rest, "/")
	_, err := os.Lstat("/" + top)
	return err == nil && top != "" || allWords(rest)
}

// isPlain is true of a number, a few words, and an address made of words.
func isPlain(value string) bool {
	few := len(value) <= 24 && len(separator().Split(value, -1)) <= 3
	return number().MatchString(value) || (few || address().MatchString(value)) && allWords(value)
}

func allWords(value string) bool {
	return !slices.ContainsFunc(separator().Split(value, -1), func(piece string) bool { return !word().MatchString(piece) })
}

// SecretsIn lists the secrets that a .env file sets. Mere words are left out, as they may well be in the project for other reasons.
func SecretsIn(envFile []byte) []string {
	text, _ := textfile.Decode(envFile) // What is not text sets nothing.
	variables := map[string]string{}
	// Line by line, so that one which is a shell command costs no others.
	for line := range strings.Lines(text) {
		if set, err := godotenv.Unmarshal(line); err == nil {
			maps.Copy(variables, set)
		}
	}
	return slices.DeleteFunc(Secrets(settings.Settings{}, variables), isPlain)
}
