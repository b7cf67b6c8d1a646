package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// stored gives the files of raw, a tree of the whole repository, that are named in entries, as the user's git would store them.
func (r *Repo) stored(ctx context.Context, raw string, entries []git.Entry) ([]git.Entry, error) {
	var names []string
	for _, e := range entries {
		if e.Mode == git.ModeFile || e.Mode == git.ModeExec {
			names = append(names, e.Path)
		}
	}
	if r.source.Conversion == nil || names == nil {
		return entries, nil
	}
	entries = slices.Clone(entries)
	err := r.withConverter(ctx, r.source.Base, func(c converter) error {
		before, err := c.attributes(ctx, names)
		if err := cmp.Or(err, c.git.Run(ctx, nil, "read-tree", raw)); err != nil {
			return err
		}
		rules, err := c.attributes(ctx, names)
		// Taking a rule away does not put a file on the branch in the clear.
		for name, filter := range before {
			rules[name] = cmp.Or(filter, rules[name])
		}
		if err != nil {
			return err
		}
		return c.convert(ctx, entries, rules)
	})
	return entries, err
}

func (c converter) convert(ctx context.Context, entries []git.Entry, rules map[string]string) error {
	known := filters(c.source.Conversion)
	convertsAll := slices.ContainsFunc(c.source.Conversion.Settings, func(s string) bool { return strings.HasPrefix(s, "core.autocrlf=") })
	var plain, filtered []*git.Entry
	for i, e := range entries {
		switch filter, hasRule := rules[e.Path]; {
		case e.Mode != git.ModeFile && e.Mode != git.ModeExec:
		case known[filter] != "":
			filtered = append(filtered, &entries[i])
		case hasRule || convertsAll:
			plain = append(plain, &entries[i])
		}
	}
	if len(plain)+len(filtered) == 0 {
		return nil
	}
	if err := c.writeAttributes(ctx); err != nil {
		return err
	}
	// Filters come first, while nothing that an agent wrote is in their working directory.
	if err := c.clean(ctx, filtered, rules); err != nil {
		return err
	}
	return c.normalise(ctx, plain)
}

// writeAttributes puts the index's attribute files in the working directory.
func (c converter) writeAttributes(ctx context.Context) error {
	names, err := c.git.Output(ctx, "ls-files", "-z", "--", ":(glob)**/.gitattributes")
	return cmp.Or(err, c.withoutFilters().WithStdin(strings.NewReader(names)).Run(ctx, nil, "checkout-index", "-z", "--stdin"))
}

func (c converter) withoutFilters() git.Runner { return withoutFilters(c.git, c.source.Conversion) }

func withoutFilters(runner git.Runner, c *state.Conversion) git.Runner {
	for name := range filters(c) {
		runner = withoutFilter(runner, name)
	}
	return runner
}

func withoutFilter(runner git.Runner, name string) git.Runner {
	for _, key := range []string{"clean", "smudge", "process"} {
		runner = runner.WithSetting("filter."+name+"."+key, "")
	}
	return runner.WithSetting("filter."+name+".required", "false")
}

// clean runs the filters, each on the paths that rules gives it.
func (c converter) clean(ctx context.Context, entries []*git.Entry, rules map[string]string) error {
	pinned := c.source.Conversion.Attributes + "\n"
	for _, e := range entries {
		if err := c.trust(rules[e.Path]); err != nil {
			return fmt.Errorf("%s needs %w; commit and push this work by hand", e.Path, err)
		}
		if err := c.provideScripts(ctx, filters(c.source.Conversion)[rules[e.Path]]); err != nil {
			return err
		}
		pinned += strconv.Quote("/"+globCharacter().ReplaceAllString(e.Path, `\$0`)) + " filter=" + rules[e.Path] + "\n"
	}
	if err := os.WriteFile(filepath.Join(c.gitDir, "info", "attributes"), []byte(pinned), 0o600); err != nil {
		return err
	}
	return c.bare.ReadObjects(ctx, idsOf(entries), func(i int, content io.Reader, _ int64) (err error) {
		entries[i].ID, err = c.git.WithStdin(content).Output(ctx, "hash-object", "-w", "--stdin", "--path="+entries[i].Path)
		return err
	})
}

// trust refuses a filter that an agent could have changed.
func (c converter) trust(filter string) error {
	if !c.source.Worktree && strings.Contains(filters(c.source.Conversion)[filter], c.source.Repository+string(filepath.Separator)) {
		return fmt.Errorf("the git filter %s, whose program is in the checkout, where an agent could have changed it", filter)
	}
	return nil
}

// provideScripts puts the base's files in the working directory, once, if a filter's commands may name one of them.
func (c converter) provideScripts(ctx context.Context, commands string) error {
	index := filepath.Join(c.gitDir, "base")
	if !namesScript().MatchString(commands) || paths.Exists(index) {
		return nil
	}
	base := c.withoutFilters().WithEnv("GIT_INDEX_FILE=" + index)
	if err := base.Run(ctx, nil, "read-tree", c.source.Base); err != nil {
		return err
	}
	names, err := base.Output(ctx, "ls-files", "-z", "--", ".", ":(exclude,glob)**/.gitattributes")
	return cmp.Or(err, base.WithStdin(strings.NewReader(names)).Run(ctx, nil, "checkout-index", "-z", "--stdin"))
}

var (
	// namesScript matches a relative path, or a file with an extension, among a command's words.
	namesScript   = match.Regexp(`(^|[\s"'])[\w.][\w.-]*(/|\.[a-z]+\b)`)
	globCharacter = match.Regexp(`[*?[\\]`)
)

func idsOf(entries []*git.Entry) (ids []string) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

// normalise applies the line-ending rules. They go by how the base stores a file, so they need an index.
func (c converter) normalise(ctx context.Context, entries []*git.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var names []string
	err := c.bare.ReadObjects(ctx, idsOf(entries), func(i int, content io.Reader, _ int64) error {
		names = append(names, entries[i].Path)
		return writeBelow(c.work, entries[i].Path, content, 0o600)
	})
	index, list := c.withoutFilters(), strings.Join(names, "\x00")
	if err := cmp.Or(err, index.Run(ctx, nil, "read-tree", c.source.Base)); err != nil {
		return err
	}
	if err := index.WithStdin(strings.NewReader(list)).Run(ctx, nil, "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	staged, err := index.Output(ctx, "ls-files", "-z", "--stage")
	ids := map[string]string{}
	for _, line := range git.SplitNUL(staged) {
		facts, name, _ := strings.Cut(line, "\t")
		ids[name] = strings.Fields(facts)[1]
	}
	for _, e := range entries {
		e.ID = ids[e.Path]
	}
	return err
}

// writeBelow makes a file in dir, in place of any other of its name.
func writeBelow(dir, name string, content io.Reader, mode fs.FileMode) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := cmp.Or(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name)); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
