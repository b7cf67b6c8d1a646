package script

import (
	"path"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

var (
	// driveRoot is C:/ in its plain and verbatim forms, and as a share of this machine.
	driveRoot = match.Regexp(`(?i)^(?:(?://[?.])?/?([a-z]):|//(?:[?.]/unc/)?(?:localhost|127\.0\.0\.1)/([a-z])\$)(?:/|$)`)
	// mountedDrive is the same in Git Bash, Cygwin and WSL.
	mountedDrive = match.Regexp(`(?i)^(?:/cygdrive|/mnt)?/([a-z])(?:/|$)`)
)

// Abs makes a path absolute and clean. A drive becomes a directory of the root,
// such as /c:, and a path that begins with something unknown stays relative.
// Where dir is on a drive, every shell's paths are read as Windows would.
func Abs(dir, name string, dialect Dialect) string {
	onlyNameTells := !path.IsAbs(dir) && OnDrive(name)
	if dialect != Posix || OnDrive(dir) || onlyNameTells {
		name = fromWindows(dir, name, dialect)
	}
	if !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, Unknown) {
		name = dir + "/" + name
	}
	if clean := path.Clean(name); strings.HasPrefix(name, "/") || strings.HasPrefix(clean, Unknown) {
		return clean
	}
	return Unknown
}

// OnDrive reports whether a path, as Windows or Abs writes it, starts at a drive.
func OnDrive(name string) bool {
	return strings.Contains(name, ":") && driveRoot().MatchString(strings.ReplaceAll(name, `\`, "/"))
}

func fromWindows(dir, name string, dialect Dialect) string {
	name = strings.ReplaceAll(name, `\`, "/")
	root := driveRoot().FindStringSubmatch(name)
	if root == nil && dialect == Posix {
		root = mountedDrive().FindStringSubmatch(name)
	}
	switch {
	case root != nil:
		return "/" + strings.ToLower(strings.Join(root[1:], "")) + ":" + path.Clean("/"+asOpened(name[len(root[0]):]))
	case len(name) > 1 && name[1] == ':':
		// C:x is below that drive's current directory, which is known only for our own.
		drive := "/" + strings.ToLower(name[:2])
		if strings.HasPrefix(dir, drive) {
			drive = dir
		}
		return drive + "/" + asOpened(name[2:])
	case !OnDrive(dir), strings.HasPrefix(name, "//"), strings.HasPrefix(name, "/dev/"):
		return strings.TrimPrefix(name, "//?/")
	case strings.HasPrefix(name, "/"):
		return dir[:len("/c:")] + path.Clean(asOpened(name))
	}
	return asOpened(name)
}

// asOpened drops what Windows ignores in a name: a stream, and dots and spaces at the end.
func asOpened(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		part, _, _ = strings.Cut(part, ":")
		if plain := strings.TrimRight(part, ". "); plain != "" {
			parts[i] = plain
		}
	}
	return strings.Join(parts, "/")
}
