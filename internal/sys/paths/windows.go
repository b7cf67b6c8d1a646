package paths

import (
	"cmp"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

var deviceName = match.Regexp(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)`)

// ReservedOnWindows reports whether Windows would refuse a file name, or take it
// for something else: a device, a stream, a path, or the name without its ending.
func ReservedOnWindows(name string) bool {
	return deviceName().MatchString(name) || strings.HasSuffix(name, ".") || strings.HasSuffix(name, " ") ||
		strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"/\|?*`, r) })
}

var devicePrefix = match.Regexp(`(?i)^[\\/]{2}[?.][\\/](?:([a-z]:[\\/])|unc[\\/])`)

// withoutDevicePrefix turns \\?\C:\x into C:\x, and \\?\UNC\host\x into \\host\x.
func withoutDevicePrefix(path string) string {
	found := devicePrefix().FindStringSubmatch(path)
	if found == nil {
		return path
	}
	return cmp.Or(found[1], `\\`) + path[len(found[0]):]
}
