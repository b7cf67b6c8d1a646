package branch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// Clone fills an empty directory with the base commit on the run's branch, as the user's own checkout would have it. The clone has
// its own copy of every object, the user's identity and filters, copies of the refs that checks compare with, and no remote.
func (g Git) Clone(ctx context.Context, s *state.Source, dir string) error {
	refs := []string{s.Base + ":refs/heads/" + s.Branch}
	for _, ref := range g.baseRefs(ctx, s) {
		refs = append(refs, "+"+ref+":"+ref)
	}
	if err := g.fetchInto(ctx, s, dir, refs...); err != nil {
		return err
	}
	clone := g.in(dir)
	if head := g.in(s.Repository).OutputOrEmpty(ctx, "symbolic-ref", "-q", "refs/remotes/origin/HEAD"); slices.Contains(refs, "+"+head+":"+head) {
		if err := clone.Run(ctx, nil, "symbolic-ref", "refs/remotes/origin/HEAD", head); err != nil {
			return err
		}
	}
	return cmp.Or(g.checkOut(ctx, s, dir), g.copyIncluded(ctx, s, dir), os.MkdirAll(filepath.Join(dir, s.Prefix), 0o777))
}

// baseRefs lists the branch that the run began on and the repository's main one, with their remote-tracking refs.
func (g Git) baseRefs(ctx context.Context, s *state.Source) []string {
	repo := g.in(s.Repository)
	_, usual, _ := strings.Cut(repo.OutputOrEmpty(ctx, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"), "/")
	patterns := []string{"for-each-ref", "--format=%(refname) %(upstream)"}
	for _, name := range []string{repo.OutputOrEmpty(ctx, "symbolic-ref", "-q", "--short", "HEAD"), s.BaseBranch, usual, "main", "master"} {
		if name != "" && !strings.HasPrefix(name, "vigil/") {
			patterns = append(patterns, "refs/heads/"+name, "refs/remotes/*/"+name)
		}
	}
	// An upstream may be gone.
	named := strings.Fields(repo.OutputOrEmpty(ctx, patterns...))
	if len(named) == 0 {
		return nil
	}
	return strings.Fields(repo.OutputOrEmpty(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, named...)...))
}

// fetchInto makes a repository in dir with some of the source's commits, and its settings.
func (g Git) fetchInto(ctx context.Context, s *state.Source, dir string, refs ...string) error {
	clone := g.in(dir).WithEnv("GIT_ALLOW_PROTOCOL=file", "GIT_DEFAULT_REF_FORMAT=files")
	commands := [][]string{
		{"init", "-q", "--template=", "--object-format=sha1", "--initial-branch=" + s.Branch},
		{"config", "--", "user.name", s.Name},
		{"config", "--", "user.email", s.Email},
		append([]string{"fetch", "-q", "--update-shallow", "--update-head-ok", "--no-write-fetch-head", "--no-recurse-submodules", s.Repository}, refs...),
	}
	attributes := exactBytes
	if s.Conversion != nil {
		attributes = s.Conversion.Attributes
		for _, setting := range s.Conversion.Settings {
			if key, value, _ := strings.Cut(setting, "="); !strings.HasPrefix(key, "lfs.") {
				commands = append(commands, []string{"config", "--", key, value})
			}
		}
	}
	for _, args := range commands {
		if err := clone.Run(ctx, nil, args...); err != nil {
			return err
		}
	}
	gitDir := filepath.Join(dir, ".git")
	return cmp.Or(git.WriteFile(gitDir, "info/attributes", attributes), git.WriteFile(gitDir, "info/exclude", string(readGitFile(s, "info/exclude"))))
}

// exactBytes keeps files as they are stored.
const exactBytes = "* -text -ident -filter !eol !working-tree-encoding\n"

// checkOut writes the files and the submodules. No agent has had the clone yet, so all that it runs is the user's own.
func (g Git) checkOut(ctx context.Context, s *state.Source, dir string) error {
	clone := g.in(dir)
	if s.Conversion == nil {
		return clone.Run(ctx, nil, "reset", "-q", "--hard", s.Base)
	}
	if err := copyFilterDirs(s, filepath.Join(dir, ".git")); err != nil {
		return err
	}
	// A filter may be a script among the files, so they are all written without filters first. The user's global ones are off too.
	if err := withoutFilters(clone, describeConversion(ctx, clone, s, g.Env)).Run(ctx, nil, "reset", "-q", "--hard", s.Base); err != nil {
		return err
	}
	for name := range filters(s.Conversion) {
		if err := g.smudge(ctx, s, dir, name); err != nil {
			return err
		}
	}
	// LFS adds its hooks when it is first used, and they would then seem to be an agent's. Where this fails, that would too.
	if filters(s.Conversion)["lfs"] != "" {
		_ = clone.Run(ctx, nil, "-c", "core.hooksPath="+filepath.Join(dir, ".git", "hooks"), "lfs", "update")
	}
	return g.cloneSubmodules(ctx, s, dir)
}

// smudge writes one filter's files again, through it.
func (g Git) smudge(ctx context.Context, s *state.Source, dir, filter string) error {
	names, err := g.in(dir).Output(ctx, "ls-files", "-z", "--", ":(attr:filter="+filter+")")
	if err != nil || names == "" {
		return err
	}
	for _, name := range git.SplitNUL(names) {
		_ = os.Remove(filepath.Join(dir, name)) // Git says so if it cannot write it.
	}
	// LFS fetches an object that the user lacks, as it would for them.
	user := converting(g.in(dir), s).WithSetting("remote.origin.url", s.Remote).WithEnv(pushProtocols)
	if err := user.WithStdin(strings.NewReader(names)).Run(ctx, nil, "checkout-index", "-u", "-z", "--stdin"); err != nil || filter != "lfs" {
		return err
	}
	// Cleaning them once gives the clone LFS objects of its own.
	return g.in(dir).WithEnv("GIT_LITERAL_PATHSPECS=1").WithStdin(strings.NewReader(names)).
		Run(ctx, nil, "add", "--renormalize", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// cloneSubmodules takes each from the user's checkout. One that they have not checked out stays empty here too.
func (g Git) cloneSubmodules(ctx context.Context, s *state.Source, dir string) error {
	modules, err := g.checkedOutSubmodules(ctx, s)
	for _, module := range modules {
		name, _ := filepath.Rel(s.Repository, module.Repository) // It lies below.
		inner := filepath.Join(dir, name)
		for _, step := range []func() error{
			func() error { return g.fetchInto(ctx, module, inner, module.Base+":refs/heads/"+module.Branch) },
			func() error { return g.checkOut(ctx, module, inner) },
			func() error {
				return g.in(dir).Run(ctx, nil, "submodule", "--quiet", "init", "--", ":(literal)"+filepath.ToSlash(name))
			},
		} {
			if err == nil {
				err = step()
			}
		}
	}
	return err
}

// checkedOutSubmodules describes each as a source, at the commit that the base records for it.
func (g Git) checkedOutSubmodules(ctx context.Context, s *state.Source) (modules []*state.Source, _ error) {
	var missing error
	err := g.in(s.Repository).ListTree(ctx, func(entry git.Entry) {
		if entry.Mode != git.ModeSubmodule {
			return
		}
		root := filepath.Join(s.Repository, entry.Path)
		module := &state.Source{Repository: root, GitDir: inspect.Verified(root).CommonDir, Base: entry.ID, Branch: s.Branch, Name: s.Name, Email: s.Email}
		if module.GitDir == "" {
			return
		}
		if g.in(root).Run(ctx, nil, "cat-file", "-e", entry.ID) != nil {
			missing = fmt.Errorf("the submodule %s lacks the commit that is recorded for it; run git submodule update", entry.Path)
		}
		module.Conversion = describeConversion(ctx, g.in(root), module, g.Env)
		modules = append(modules, module)
	}, "-r", s.Base)
	return modules, cmp.Or(err, missing)
}

// Submodules lists the paths of those in the workspace, relative to it.
func (g Git) Submodules(ctx context.Context, s *state.Source) (inside []string) {
	all, _ := submodules(ctx, g.in(s.Repository), s.Base) // ValidateClone has read them.
	for _, name := range all {
		if rest, found := strings.CutPrefix(name, s.Prefix); found {
			inside = append(inside, rest)
		}
	}
	return inside
}

// readGitFile gives a plain file of the user's git directory, or nothing.
func readGitFile(s *state.Source, name string) []byte {
	dir, err := nofollow.OpenRoot(s.GitDir)
	if err != nil {
		return nil
	}
	defer dir.Close()
	data, _ := dir.ReadFile(name, 1<<20)
	return data
}
