package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/match"
)

const noEmail = "vigil@localhost"

// Describe records the repository that holds a workspace, with a ref for its base or else HEAD. The error says why a run there can have no branch.
func (g Git) Describe(ctx context.Context, workspace, runID, base string) (*state.Source, error) {
	s := &state.Source{Repository: inspect.Root(paths.Resolved(workspace)), Branch: "vigil/" + runID}
	s.GitDir = inspect.Verified(s.Repository).CommonDir
	if s.GitDir == "" {
		return nil, fmt.Errorf("%s is not in a git repository; make one with git init, and commit", workspace)
	}
	if rel, err := filepath.Rel(s.Repository, workspace); err == nil && rel != "." {
		s.Prefix = filepath.ToSlash(rel) + "/"
	}
	repo := g.in(s.Repository)
	if err := repo.Run(ctx, nil, "rev-parse", "--git-dir"); err != nil && strings.Contains(err.Error(), "safe.directory") {
		return nil, fmt.Errorf("git refuses %s, as another user owns it; if you trust them, run: git config --global --add safe.directory %s",
			s.Repository, shell.PosixWords([]string{s.Repository}))
	} else if err != nil {
		return nil, err
	}
	s.Base = repo.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", "HEAD^{commit}")
	switch {
	case s.Base == "":
		return nil, fmt.Errorf("the repository %s has no commit yet; make a first one", s.Repository)
	case !git.IsObjectID(s.Base):
		return nil, fmt.Errorf("the repository %s uses SHA-256, and checkpoints use SHA-1", s.Repository)
	}
	s.BaseRef = repo.OutputOrEmpty(ctx, "symbolic-ref", "-q", "HEAD")
	if base != "" {
		var err error
		if s.Base, s.BaseRef, err = g.Resolve(ctx, s, base); err != nil {
			return nil, err
		}
	}
	s.BaseBranch = branchName(s.BaseRef)
	config := map[string]string{}
	for _, entry := range git.SplitNUL(repo.OutputOrEmpty(ctx, "config", "-z", "--list")) {
		key, value, _ := strings.Cut(entry, "\n")
		config[key] = value
	}
	s.Name = cmp.Or(g.Env["GIT_AUTHOR_NAME"], config["author.name"], config["user.name"], "vigil")
	s.Email = cmp.Or(g.Env["GIT_AUTHOR_EMAIL"], config["author.email"], config["user.email"], g.Env["EMAIL"], noEmail)
	s.Conversion = describeConversion(ctx, repo, s, g.Env)
	section := "branch." + s.BaseBranch
	for _, name := range []string{config[section+".pushremote"], config["remote.pushdefault"], "origin", config[section+".remote"]} {
		if s.Remote == "" && config["remote."+name+".url"] != "" {
			s.Remote = withoutCredentials(repo.OutputOrEmpty(ctx, "remote", "get-url", "--push", "--", name), s.Repository)
			s.Unpushed, s.Remotes, s.Template = g.Unpushed(ctx, s), remotesOf(config, name, s.Repository), g.template(ctx, s)
			s.BaseBranch = remoteBranch(ctx, repo, name, s.BaseBranch, config)
		}
	}
	return s, nil
}

// remoteBranch is the remote's name for a branch: its own, else its upstream's. A remote that was never fetched is taken to have it.
func remoteBranch(ctx context.Context, repo git.Runner, remote, branch string, config map[string]string) string {
	tracking := "refs/remotes/" + remote + "/"
	known := strings.Fields(repo.OutputOrEmpty(ctx, "for-each-ref", "--format=%(refname)", tracking))
	if len(known) == 0 {
		return branch
	}
	for _, name := range []string{branch, strings.TrimPrefix(config["branch."+branch+".merge"], "refs/heads/")} {
		if slices.Contains(known, tracking+name) {
			return name
		}
	}
	return ""
}

var (
	// In an HTTP or FTP URL even a user name or a query may be a token.
	webLogin = match.Regexp(`(?is)^((?:\w+::)?(?:https?|ftps?)://)(?:.*@)?([^?#]*).*$`)
	password = match.Regexp(`(?s)^([^/]*://[^/:@]*):.*@`)
)

// withoutCredentials takes the credentials out of a remote's URL, and makes a path absolute.
func withoutCredentials(url, repository string) string {
	before, _, hasColon := strings.Cut(url, ":")
	isPath := url != "" && (!hasColon || strings.Contains(before, "/"))
	if isPath && !filepath.IsAbs(url) && url[0] != '~' {
		return filepath.Join(repository, url)
	}
	if webLogin().MatchString(url) {
		return webLogin().ReplaceAllString(url, "$1$2")
	}
	return password().ReplaceAllString(url, "$1@")
}

// ValidateClone says why a clone of the source cannot be worked in.
func (g Git) ValidateClone(ctx context.Context, s *state.Source) error {
	repo := g.in(s.Repository)
	if repo.OutputOrEmpty(ctx, "config", "--get-regexp", `^(extensions\.partialclone|remote\..*\.promisor)$`) != "" {
		return errors.New("this is a partial clone, which lacks objects; use a full one, or work in the checkout")
	}
	_, err := g.checkedOutSubmodules(ctx, s)
	for _, name := range []string{s.Branch, "vigil"} {
		if repo.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", "refs/heads/"+name) != "" {
			return fmt.Errorf("the branch %s is in the way of this run's own; rename it with git branch -m", name)
		}
	}
	return err
}

// CloneWarnings says how a run in a clone will differ from work in the user's checkout.
func (g Git) CloneWarnings(ctx context.Context, s *state.Source) (warnings []string) {
	if n, err := g.uncommitted(ctx, s); err != nil || n > 0 {
		warnings = append(warnings, fmt.Sprintf("the run starts from commit %.12s, so uncommitted changes in %s are left behind", s.Base, s.Repository))
	}
	if s.Email == noEmail {
		warnings = append(warnings, fmt.Sprintf("git has no user.email here, so the run's commits are by %s <%s>", s.Name, s.Email))
	}
	return warnings
}

// MergedOrPushed reports whether the user has merged a commit into a branch of their own, or pushed it.
func (g Git) MergedOrPushed(ctx context.Context, s *state.Source, commit string) bool {
	holders := g.in(s.Repository).OutputOrEmpty(ctx, "for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes")
	return slices.ContainsFunc(strings.Fields(holders), func(ref string) bool { return !strings.HasPrefix(ref, "refs/heads/vigil/") })
}

// OnBranch reports whether the run's branch in the user's repository has a commit.
func (g Git) OnBranch(ctx context.Context, s *state.Source, commit string) bool {
	return g.in(s.Repository).OutputOrEmpty(ctx, "for-each-ref", "--contains", commit, "refs/heads/"+s.Branch) != ""
}

// uncommitted counts the paths in which the user's checkout differs from its commit.
// The project's config file is not among them, as a run reads it from the checkout.
func (g Git) uncommitted(ctx context.Context, s *state.Source) (int, error) {
	repo := g.in(s.Repository)
	for _, key := range git.SplitNUL(repo.OutputOrEmpty(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)) {
		repo = repo.WithSetting(key, "")
	}
	out, err := repo.Output(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all",
		"--", ":(exclude)"+s.Prefix+".vigil/config.toml", ":(exclude,glob)**/"+includeFile)
	return len(git.SplitNUL(out)), err
}
