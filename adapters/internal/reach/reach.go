// Package reach says what an agent's commands may and may not touch, for the
// CLIs that take such lists, so that they all draw the line in the same place.
package reach

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/text/match"
)

var remoteWrites = map[string][]string{
	"git":         {"push", "send-pack"},
	"gh pr":       {"create", "merge", "close", "reopen", "edit", "comment", "review", "ready", "revert", "update-branch", "lock", "unlock"},
	"gh issue":    {"create", "close", "reopen", "edit", "comment", "delete", "transfer", "develop", "pin", "unpin", "lock", "unlock"},
	"gh release":  {"create", "edit", "delete", "delete-asset", "upload"},
	"gh repo":     {"create", "edit", "delete", "fork", "rename", "archive", "unarchive", "sync", "deploy-key"},
	"gh workflow": {"run", "enable", "disable"},
	"gh run":      {"rerun", "cancel", "delete"},
	"gh gist":     {"create", "edit", "delete", "rename"},
	"gh label":    {"create", "edit", "delete", "clone"},
	"gh variable": {"set", "delete"},
	"gh cache":    {"delete"},
}

// readsOrWrites are the commands whose first words do not tell which they do.
var readsOrWrites = []string{"gh api", "gh secret", "gh ssh-key", "gh gpg-key", "gh project", "gh codespace"}

// DeniedCommands lists the first words of the commands that change a remote.
// Matched as text, they stop a mistake, not a determined agent. The CLI's rules
// would overrule a hook, so beside one they keep to what it would deny as well.
func DeniedCommands(req adapters.Request) (commands []string) {
	switch {
	case req.Hook == nil:
		commands = slices.Clone(readsOrWrites)
	case req.RemoteWrites:
		return nil
	}
	for _, program := range slices.Sorted(maps.Keys(remoteWrites)) {
		for _, verb := range remoteWrites[program] {
			commands = append(commands, program+" "+verb)
		}
	}
	return commands
}

// Spellings lists each path as given and, if that differs, with its links resolved.
func Spellings(paths ...string) (all []string) {
	for _, path := range paths {
		all = append(all, path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != path {
			all = append(all, resolved)
		}
	}
	return all
}

// Home is the account's home as the CLIs find it. On Windows they pay no heed to HOME.
func Home(env map[string]string) string {
	if runtime.GOOS == "windows" {
		return cmp.Or(env["USERPROFILE"], env["HOME"])
	}
	return env["HOME"]
}

var pathInCommand = match.Regexp(`(?:^|[\s"'=])((?:~|\$HOME|\$\{HOME\})?/[^\s"';|&<>()]+)`)

// NamedFiles lists the files that commands of the account's own name, which its CLI runs.
func NamedFiles(home string, commands ...string) (files []string) {
	for _, found := range pathInCommand().FindAllStringSubmatch(strings.Join(commands, "\n"), -1) {
		path := found[1]
		if path[0] != '/' {
			path = home + path[strings.IndexByte(path, '/'):]
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return files
}
