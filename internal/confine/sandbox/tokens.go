package sandbox

import (
	"path/filepath"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/text/match"
)

// maxSettings is the most that is read of a tool's settings.
const maxSettings = 1 << 20

const secretKey = `(?:token|secret|passw(?:or)?d|pwd|passphrase|[^a-z\s]pass|auth|authident|(?:api|access|private|signing|license|[-_.])key|extraheader|bundle_\w+__(?:com|org|net|io|dev))`

var (
	secretLine    = match.Regexp(`(?im)^[ \t]*[^\s=]*` + secretKey + `["']?[ \t]*[=: \t].*\n?`)
	secretInTable = match.Regexp(`(?i)(` + secretKey + `["']?[ \t]*[=:][ \t]*)("[^"\n]*"|'[^'\n]*')`)
	secretElement = match.Regexp(`(?is)<(password|passphrase|httpHeaders)>.*?</(password|passphrase|httpHeaders)>|<add\s+key="\w*(password|apikey)"[^>]*/>|` +
		`<[\w.-]*` + secretKey + `>[^<]*</[\w.-]+>`)
	urlLogin = match.Regexp(`(?i)\b(https?://)[^/\s"']+@`)
	// Users name their own properties, so only the build tools' and those with plain values are known to hold no login.
	property      = match.Regexp(`(?m)^([ \t]*[^\s#!=:]+[ \t]*[=: \t])((?:\\\r?\n|[^\r\n])*)`)
	plainProperty = match.Regexp(`^\s*((org\.gradle|kotlin|android|systemProp\.(https?|socks|javax?|jdk|file))\.|[^\s=:]+[=: \t]+(true|false|[\d.]{1,5})\s*$)`)
	// A value that is only the name of a variable gives nothing away, and works if the user passes that variable.
	reference = match.Regexp(`[=:>][ \t]*["']?\$\{(env\.)?\w+[-:?]*\}["']?\s*(</[\w.-]+>)?$`)
)

// withoutTokens takes the logins out of a settings file in INI, TOML, YAML, XML or Java's properties.
func withoutTokens(path string, text []byte) []byte {
	if filepath.Ext(path) == ".properties" {
		text = property().ReplaceAllFunc(text, func(found []byte) []byte {
			if plainProperty().Match(found) {
				return found
			}
			return property().ReplaceAll(found, []byte("$1"))
		})
	}
	unlessReference := func(found []byte) []byte {
		if reference().Match(found) {
			return found
		}
		return nil
	}
	text = secretLine().ReplaceAllFunc(text, unlessReference)
	text = secretElement().ReplaceAllFunc(text, unlessReference)
	text = secretInTable().ReplaceAllFunc(text, func(found []byte) []byte {
		if kept := unlessReference(found); kept != nil {
			return kept
		}
		return secretInTable().ReplaceAll(found, []byte(`$1""`))
	})
	return urlLogin().ReplaceAll(text, []byte("$1"))
}

// readSettings gives a settings file without its tokens.
func readSettings(path string) []byte {
	return withoutTokens(path, inspect.ReadStart(path, false, maxSettings))
}
