package job

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	// sessionVariable matches what a terminal or a desktop sets, and no check is likely to need.
	sessionVariable = match.Regexp(`^(.{0,2}|(OLD)?PWD|SHLVL|HOST(NAME)?|MAIL|DISPLAY|EDITOR|VISUAL|(MAN)?PAGER|BROWSER|LESS\w*|LS_COLORS|PS\d|DEBUG|` +
		`(TERM|XDG|SSH|TMUX|DBUS|VSCODE|GNOME|KDE|WSL|HIST|BASH|ZSH|VIGIL)\w*)$`)
	variableName = match.Regexp(`\b[A-Z][A-Z0-9_]*\b`)
	complaint    = match.Regexp(`(?i)denied|not permitted|read-only|no such|not found|(does not|doesn't) exist|cannot|can't|could ?n[o']t|unable|failed to|refused|` +
		`\bE(ACCES|NOENT|ROFS|PERM|CONNREFUSED)\b`)
	writeComplaint = match.Regexp(`(?i)denied|not permitted|read-only|\bE(ACCES|ROFS|PERM)\b`)
	pathInText     = match.Regexp(`(?:^|[\s"'‘“(=:,\x60])((?:~|\$HOME|\$\{HOME\}|\.\.)?/[^\s"'’”():,;<>|\x60]+)`)
	portInText     = match.Regexp(`\b\d{2,5}\b`)
	authComplaint  = match.Regexp(`(?i)\b(E?40[13]|ENEEDAUTH|unauthori[sz]ed)\b.*\b(https?://|registry|index)|\b(https?://|registry).*\b(40[13]|unauthori[sz]ed)\b`)
)

// Withheld lists, in order, the operator's variables that checks do not get.
func (s Site) Withheld() (names []string) {
	given := s.environment()
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if _, has := given[name]; !has && s.Env[name] != "" && !agentenv.Reserved(name) {
			names = append(names, name)
		}
	}
	return names
}

// Obstacles finds, in a failed check's command and output, the signs that vigil's own limits are what failed it. It runs nothing.
func (s Site) Obstacles(command, output string) (found state.Obstacles) {
	const most = 8
	script := command + "\n" + s.scriptsOf(command)
	named := variableName().FindAllString(output+"\n"+strings.Join(expansion().FindAllString(script, -1), " ")+" "+command, -1)
	for _, name := range s.Withheld() {
		if slices.Contains(named, name) && !sessionVariable().MatchString(name) {
			found = append(found, state.Obstacle{Kind: state.WithheldVariable, Name: name})
		}
	}
	if Sandboxed(s.Settings) {
		found = append(found, s.refusedPaths(s.Rules(), command, output)...)
	}
	suspect := strings.Join(append(complaints(output), command), "\n")
	// The run's loopback is its own, so a connection to a port of the machine's fails unseen.
	if numbers := portInText().FindAllString(suspect, -1); numbers != nil {
		found = append(found, slices.DeleteFunc(s.ClosedPorts(), func(o state.Obstacle) bool {
			return !slices.Contains(numbers, strings.TrimPrefix(o.Name, "localhost:"))
		})...)
	}
	found = append(found, s.besideCheckout(suspect)...)
	return found[:min(len(found), most)]
}

// ClosedPorts lists the machine's own servers that a limited network keeps from the run.
func (s Site) ClosedPorts() (closed state.Obstacles) {
	if s.Network == nil {
		return nil
	}
	for _, address := range s.Network.Allowed.ClosedPorts() {
		closed = append(closed, state.Obstacle{Kind: state.RefusedHost, Name: address})
	}
	return closed
}

func complaints(output string) []string {
	return slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return !complaint().MatchString(line) })
}

// besideCheckout finds the relative paths that lead out of a clone, and to something if they start from its checkout.
func (s Site) besideCheckout(text string) (found state.Obstacles) {
	prefix, err := filepath.Rel(s.Repository, s.Workspace)
	if s.Checkout == "" || err != nil {
		return nil
	}
	for _, named := range pathInText().FindAllStringSubmatch(text, -1) {
		obstacle, theirs := state.Obstacle{Kind: state.BesideCheckout, Name: named[1]}, filepath.Join(s.Checkout, prefix, named[1])
		if strings.HasPrefix(named[1], "../") && !paths.Within(theirs, s.Checkout) && paths.Exists(theirs) &&
			!paths.Exists(filepath.Join(s.Workspace, named[1])) && !slices.Contains(found, obstacle) {
			found = append(found, obstacle)
		}
	}
	return found
}

// expansion matches a variable that a script cannot do without: it has no default there.
var expansion = match.Regexp(`\$\w+|\$\{\w+(\}|:?\?)|\$\(\w+\)|environ\[['"]\w+`)

// scriptsOf gives the text of the workspace's small scripts that a command names.
func (s Site) scriptsOf(command string) (text string) {
	const largest = 4 << 10
	workspace, err := nofollow.OpenRoot(s.Workspace)
	if err != nil {
		return ""
	}
	defer workspace.Close()
	for word := range strings.FieldsSeq(command) {
		if script, err := workspace.ReadFile(filepath.ToSlash(filepath.Clean(word)), largest); err == nil {
			text += string(script) + "\n"
		}
	}
	return text
}

func (s Site) refusedPaths(rules sandbox.Ruleset, command, output string) (found state.Obstacles) {
	home := s.Settings.Env.Values["HOME"]
	// With no view, the home that a job speaks of is a stand-in.
	output = regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(s.Dirs.Layers, ""))+`/[^/]+/home`).ReplaceAllLiteralString(output, home)
	for _, line := range append(complaints(output), command) {
		for _, named := range pathInText().FindAllStringSubmatch(line, -1) {
			path := strings.TrimRight(named[1], ".")
			if start, rest, _ := strings.Cut(path, "/"); start == ".." {
				path = filepath.Join(s.Workspace, path)
			} else if start != "" {
				path = filepath.Join(home, rest)
			}
			obstacle := s.obstacleAt(rules, filepath.Clean(path), line != command && writeComplaint().MatchString(line))
			if obstacle.Kind != "" && !slices.Contains(found, obstacle) {
				found = append(found, obstacle)
			}
		}
	}
	if authComplaint().MatchString(output) {
		for _, path := range rules.Filtered() {
			found = append(found, state.Obstacle{Kind: state.UnreadablePath, Name: path})
		}
	}
	return found
}

// obstacleAt is the zero Obstacle unless the operator can reach a path in a way that the sandbox refuses.
func (s Site) obstacleAt(rules sandbox.Ruleset, path string, mayBeWrite bool) state.Obstacle {
	info, err := os.Stat(path)
	if err == nil && info.Mode().Type() == fs.ModeSocket && rules.RefusesSocket(path) {
		return state.Obstacle{Kind: state.ClosedSocket, Name: path}
	}
	if setting, refused := rules.Refuses(path, false); err == nil && refused && setting != "" {
		return state.Obstacle{Kind: state.UnreadablePath, Name: path}
	}
	if mayBeWrite {
		return s.Unwritable(rules, path)
	}
	return state.Obstacle{}
}

// Unwritable is the zero Obstacle unless the operator can write a path, and the sandbox refuses that. It names the
// directory, as a file may be deleted and made again, but never one that holds the home.
func (s Site) Unwritable(rules sandbox.Ruleset, path string) state.Obstacle {
	setting, refused := rules.Refuses(path, true)
	for dir := filepath.Dir(path); !paths.Within(s.Settings.Env.Values["HOME"], dir); dir = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || !paths.MayWrite(dir)) {
			break
		}
		path = dir
	}
	if refused && setting != "" && path != filepath.Dir(path) && paths.Exists(path) && paths.MayWrite(path) {
		return state.Obstacle{Kind: state.UnwritablePath, Name: path}
	}
	return state.Obstacle{}
}
