package branch

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// includeFile lists, as .gitignore would, the ignored files that a clone is given.
const includeFile = ".worktreeinclude"

// included lists the ignored files in the user's checkout that includeFile names. A stranger's code is given none.
func (g Git) included(ctx context.Context, s *state.Source) ([]string, error) {
	repo := g.in(s.Repository)
	if s.Untrusted || (!paths.Exists(filepath.Join(s.Repository, includeFile)) && !paths.Exists(filepath.Join(s.Repository, s.Prefix, includeFile))) {
		return nil, nil
	}
	names, err := repo.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+includeFile)
	if err != nil || names == "" {
		return nil, err
	}
	ignored, err := repo.WithStdin(strings.NewReader(names)).Lookup(ctx, "check-ignore", "-z", "--stdin")
	// A nested repository is listed as a directory.
	return slices.DeleteFunc(git.SplitNUL(ignored), func(name string) bool { return strings.HasSuffix(name, "/") }), err
}

// copyIncluded copies those files into the clone, and has git ignore them there whatever rules the base has.
func (g Git) copyIncluded(ctx context.Context, s *state.Source, dir string) error {
	names, err := g.included(ctx, s)
	for _, name := range names {
		if err == nil {
			err = copyIntoClone(s.Repository, dir, name)
		}
	}
	if err != nil || len(names) == 0 {
		return err
	}
	ignored, err := g.in(dir).WithStdin(strings.NewReader(strings.Join(names, "\x00"))).Lookup(ctx, "check-ignore", "-z", "--stdin")
	rules, known := string(readGitFile(s, "info/exclude"))+"\n", slices.Sorted(slices.Values(git.SplitNUL(ignored)))
	for _, name := range names {
		if _, found := slices.BinarySearch(known, name); !found {
			rules += "/" + globCharacter().ReplaceAllString(name, `\$0`) + "\n"
		}
	}
	return cmp.Or(err, git.WriteFile(filepath.Join(dir, ".git"), "info/exclude", rules))
}

// namesItsPlace matches the files in which a virtualenv has its own path, or the project's, written.
var namesItsPlace = match.Regexp(`/(bin|Scripts)/[^/]+$|\.pth$|\.egg-link$|/__editable__[^/]*\.py$`)

// copyIntoClone leaves nothing in the copy that leads back to the checkout.
func copyIntoClone(checkout, clone, name string) error {
	const largestScript = 1 << 20
	source := filepath.Join(checkout, name)
	if target, err := os.Readlink(source); err == nil {
		if rest, inside := strings.CutPrefix(target, checkout+string(filepath.Separator)); inside {
			target = filepath.Join(clone, rest)
		}
		return cmp.Or(os.MkdirAll(filepath.Dir(filepath.Join(clone, name)), 0o777), os.Symlink(target, filepath.Join(clone, name)))
	}
	file, err := inspect.OpenRegular(source, false)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = file
	if info.Size() < largestScript && namesItsPlace().MatchString(name) {
		if text := inspect.ReadStart(source, false, largestScript); !bytes.ContainsRune(text, 0) {
			content = bytes.NewReader(bytes.ReplaceAll(text, []byte(checkout), []byte(clone)))
		}
	}
	return writeBelow(clone, name, content, info.Mode().Perm())
}

// LeftBehind lists the virtualenvs and the ignored files and directories in the workspace, and in the directories above it, that a clone will lack.
// They are relative to the top of the checkout, and a directory ends in a slash.
func (g Git) LeftBehind(ctx context.Context, s *state.Source) []string {
	// These only make for a warning.
	given, _ := g.included(ctx, s)
	ignored := g.in(s.Repository).OutputOrEmpty(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	// Python makes a virtualenv ignore itself only since 3.13.
	environments := g.in(s.Repository).OutputOrEmpty(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", ":(glob)**/pyvenv.cfg")
	return slices.DeleteFunc(git.SplitNUL(ignored+strings.ReplaceAll(environments, "pyvenv.cfg\x00", "\x00")), func(name string) bool {
		dir, _ := path.Split(strings.TrimSuffix(name, "/"))
		isAround := strings.HasPrefix(name, s.Prefix) || strings.HasPrefix(s.Prefix, dir)
		return !isAround || slices.ContainsFunc(given, func(file string) bool { return inAny(file, []string{strings.TrimSuffix(name, "/")}) })
	})
}
