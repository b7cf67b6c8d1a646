package agentenv

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

var (
	// Short words count only when whole: AUTHOR and MONKEY are no secrets.
	secretWords = strings.Fields(`KEY KEYS AUTH PASS PAT OTP JWT DSN BEARER COOKIE HEADERS AUTHORIZATION`)
	// TOKENS is left out, because it is nearly always a count.
	secretEndings = strings.Fields(`TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS
		APIKEY ACCESSKEY SECRETKEY PRIVATEKEY SIGNINGKEY STOREPASS KEYPASS`)

	// A web address with any login, since a token often stands as the user name;
	// any other address with a password; a proxy's user:password@host:port.
	login = match.Regexp(`(?i)https?://[^/\s@]+@|://[^/\s:@[]*:([^/\s@]+|[^\d\s@][^\s@]*)@|^[^/\s:@]+:[^/\s@]+@[\w.-]+(:\d+)?/?$`)
	// An option or a query parameter.
	assignment = match.Regexp(`([\w.-]+)=[^\s&]`)
	// The same or a header, with its value.
	labelled = match.Regexp(`(?i)([\w.-]+)(?:=|:[ \t]+)["']?(?:(?:bearer|basic|token)[ \t]+)?([^\s&"']+)`)
)

// SecretName reports whether a name looks like that of a credential.
func SecretName(name string) bool {
	name = strings.ToUpper(name)
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'A' || r > 'Z' })
	return strings.HasSuffix(name, "_PWD") || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(secretWords, word) ||
			slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

// SecretValue reports whether a value carries a credential: a login in a URL,
// or something like -Dhttp.proxyPassword=x or ?token=x.
func SecretValue(value string) bool {
	return login().MatchString(value) ||
		slices.ContainsFunc(assignment().FindAllStringSubmatch(value, -1), func(m []string) bool { return SecretName(m[1]) })
}

// SecretParts lists the credentials that stand inside a longer value, as options or in a header.
func SecretParts(value string) (parts []string) {
	for _, m := range labelled().FindAllStringSubmatch(value, -1) {
		if SecretName(m[1]) {
			parts = append(parts, m[2])
		}
	}
	return parts
}
