package branch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// Checkpoints hold files as they are on disk, and commits as the user's git would store them. What lies between is the user's
// filters and line-ending rules as they were when the run began. No configuration that an agent could have written is read.

// conversionSettings matches the keys that decide how a file is stored. LFS's address is among them.
const conversionSettings = `^(filter\..*|core\.(autocrlf|eol|checkroundtripencoding)|lfs\.(url|pushurl|storage))$`

func describeConversion(ctx context.Context, repo git.Runner, s *state.Source, env map[string]string) *state.Conversion {
	c := &state.Conversion{Attributes: string(readGitFile(s, "info/attributes"))}
	for _, entry := range git.SplitNUL(repo.OutputOrEmpty(ctx, "config", "-z", "--get-regexp", conversionSettings)) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		} else if strings.HasSuffix(key, "url") {
			value = withoutCredentials(value, s.Repository)
		}
		c.Settings = append(c.Settings, key+"="+value)
	}
	usual := paths.Below(cmp.Or(env["XDG_CONFIG_HOME"], paths.Below(env["HOME"], ".config")), "git", "attributes")
	c.UserAttributes = string(inspect.ReadStart(cmp.Or(repo.OutputOrEmpty(ctx, "config", "--path", "core.attributesFile"), usual), true, 1<<20))
	return c
}

// filters maps the name of each filter that has a program to its commands.
func filters(c *state.Conversion) map[string]string {
	commands := map[string]string{}
	for _, setting := range c.Settings {
		key, value, _ := strings.Cut(setting, "=")
		if name, isFilter := strings.CutPrefix(key, "filter."); isFilter && value != "" && !strings.HasSuffix(key, ".required") {
			commands[name[:max(strings.LastIndexByte(name, '.'), 0)]] += value + " "
		}
	}
	return commands
}

// gitsOwnDirs is all that git itself keeps in directories. Any other there belongs to a filter, as LFS's objects and git-crypt's keys do.
var gitsOwnDirs = strings.Fields(`objects refs logs hooks info branches remotes worktrees modules reftable rr-cache rebase-apply rebase-merge sequencer`)

// filterDirs lists the directories that the named filters keep in the user's git directory.
func filterDirs(s *state.Source) (names []string) {
	entries, _ := os.ReadDir(s.GitDir) // Open has seen that it is there.
	for _, entry := range entries {
		belongs := slices.ContainsFunc(slices.Collect(maps.Values(filters(s.Conversion))), func(commands string) bool { return strings.Contains(commands, entry.Name()) })
		if entry.IsDir() && belongs && !slices.Contains(gitsOwnDirs, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// converting has a runner convert as the user's git did. A filter that fails is an error, or the file would be stored in the clear.
func converting(runner git.Runner, s *state.Source) git.Runner {
	runner = runner.WithSetting("lfs.storage", filepath.Join(s.GitDir, "lfs"))
	for _, setting := range s.Conversion.Settings {
		key, value, _ := strings.Cut(setting, "=")
		if key == "lfs.storage" {
			value = inspect.Absolute(s.GitDir, value)
		}
		runner = runner.WithSetting(key, value)
	}
	for name := range filters(s.Conversion) {
		runner = runner.WithSetting("filter."+name+".required", "true")
	}
	return runner
}

// converter is a scratch repository with the objects of a Repo and the user's rules.
type converter struct {
	*Repo
	// git works in the directory work, with an index of its own.
	git          git.Runner
	gitDir, work string
}

// withConverter calls use with one whose index holds a tree.
func (r *Repo) withConverter(ctx context.Context, tree string, use func(converter) error) error {
	dir, err := os.MkdirTemp(r.dir, "convert")
	if err != nil {
		return err
	}
	defer func() { _ = nofollow.RemoveTree(dir) }() // It goes with the run at the latest.
	c, rules := converter{Repo: r, gitDir: filepath.Join(dir, "git"), work: filepath.Join(dir, "work")}, r.source.Conversion
	// An agent may have written any program in the checkout.
	path := slices.DeleteFunc(filepath.SplitList(r.user.Env["PATH"]), func(entry string) bool {
		return !filepath.IsAbs(entry) || (!r.source.Worktree && paths.Within(paths.Resolved(entry), r.source.Repository))
	})
	c.git = converting(r.user.in(c.work), r.source).WithSetting("core.attributesFile", filepath.Join(c.gitDir, "attributes")).WithEnv(
		"GIT_DIR="+c.gitDir, "GIT_WORK_TREE="+c.work, "GIT_OBJECT_DIRECTORY="+filepath.Join(r.dir, "objects"),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	err = errors.Join(os.Mkdir(c.gitDir, 0o700), os.Mkdir(c.work, 0o700))
	for name, text := range map[string]string{
		"HEAD": r.source.Base + "\n", "refs/base": r.source.Base + "\n", "config": "[core]\n\trepositoryformatversion = 0\n",
		"info/attributes": rules.Attributes, "attributes": rules.UserAttributes,
	} {
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(filepath.Join(c.gitDir, name)), 0o700), os.WriteFile(filepath.Join(c.gitDir, name), []byte(text), 0o600))
	}
	err = cmp.Or(err, copyFilterDirs(r.source, c.gitDir))
	if err := cmp.Or(err, c.git.Run(ctx, nil, "read-tree", tree)); err != nil {
		return err
	}
	return use(c)
}

// copyFilterDirs gives another git directory what the filters need. LFS's objects are many, and are reached by a setting.
func copyFilterDirs(s *state.Source, gitDir string) (err error) {
	for _, name := range filterDirs(s) {
		if name != "lfs" {
			err = cmp.Or(err, os.CopyFS(filepath.Join(gitDir, name), os.DirFS(filepath.Join(s.GitDir, name))))
		}
	}
	return err
}

// attributes maps each of the names that has any of those which convert a file to its filter, if it has one. They are read from the index.
func (c converter) attributes(ctx context.Context, names []string) (map[string]string, error) {
	out, err := c.git.WithStdin(strings.NewReader(strings.Join(names, "\x00"))).
		Output(ctx, "check-attr", "--cached", "-z", "--stdin", "filter", "text", "eol", "crlf", "ident", "working-tree-encoding")
	found := map[string]string{}
	for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		switch {
		case len(answer) < 3 || answer[2] == "unspecified" || answer[2] == "unset":
		case answer[1] == "filter":
			found[answer[0]] = answer[2]
		default:
			found[answer[0]] += ""
		}
	}
	return found, err
}
