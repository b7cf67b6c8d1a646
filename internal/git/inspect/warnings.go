package inspect

import (
	"fmt"
	"slices"

	"github.com/vigil/vigil/internal/text/match"
)

var (
	// A long user name in a web address is a token; a short one is a person.
	login     = match.Regexp(`(?i)://[^/\s:@]*:[^/\s@]+@|https?://[\w-]{20,}@`)
	plainName = match.Regexp(`^[\w./-]+$`)
)

// Warnings says, a sentence each, where the checkout stores a credential that
// agents can read. It never quotes one.
func Warnings(workspace string) []string {
	inv := newInventory(workspace)
	var warnings []string
	for _, config := range slices.Concat(inv.configs, inv.gitmodules) {
		for _, e := range config.entries {
			var what string
			switch {
			case e.is("http", "extraheader") && e.value != "":
				what = "a request header, usually a token,"
			case login().MatchString(e.value) || login().MatchString(e.subsection):
				what = "a URL with a password or token"
			default:
				continue
			}
			warnings = append(warnings, fmt.Sprintf("%s stores %s in %s, which agents can read and use; remove it and let a git credential helper hold it.",
				inv.name(config.path), what, e.safeName()))
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

// safeName leaves out a subsection that could be the URL itself.
func (e entry) safeName() string {
	if plainName().MatchString(e.subsection) {
		return e.section + "." + e.subsection + "." + e.key
	}
	return e.section + "." + e.key
}
