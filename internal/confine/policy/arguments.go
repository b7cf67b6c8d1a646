package policy

import (
	"net/url"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/text/match"
)

// joinedOption is what stands before the value in -Path:x, /log:x and -oC:\x.
var joinedOption = match.Regexp(`^(?:[-/][\w+-]+:|-[a-zA-Z])`)

// pathsIn lists the paths that one argument may name.
func pathsIn(arg string, dialect Dialect) (names []string) {
	if !strings.HasPrefix(arg, "-") {
		names = append(names, arg)
	}
	if _, value, ok := strings.Cut(arg, "="); ok {
		names = append(names, value)
	}
	option := joinedOption().FindString(arg)
	switch {
	case option == "", script.OnDrive(arg):
	case script.OnDrive(arg[2:]):
		names = append(names, arg[2:])
	case dialect != Posix && strings.HasSuffix(option, ":"):
		names = append(names, arg[len(option):])
	}
	// cmd's own commands take these for spaces, and copy joins files with a plus.
	if dialect == Cmd && strings.ContainsAny(arg, ",;+") {
		names = append(names, strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(",;+", r) })...)
	}
	for i, name := range names {
		names[i] = fromFileURL(strings.TrimPrefix(name, "@"))
	}
	return names
}

func fromFileURL(name string) string {
	if scheme, _, _ := strings.Cut(name, ":"); strings.EqualFold(scheme, "file") {
		if address, err := url.Parse(strings.ReplaceAll(name, `\`, "/")); err == nil && address.Path != "" {
			if script.OnDrive(address.Host) {
				return address.Host + address.Path
			}
			return address.Path
		}
	}
	return name
}
