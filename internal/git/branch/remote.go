package branch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
)

const pushProtocols = "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh"

// online lets a runner reach a remote.
func (g Git) online(ctx context.Context, runner git.Runner, url string) git.Runner {
	if g.CredentialHelper != "" && strings.HasPrefix(url, "https://") && runner.OutputOrEmpty(ctx, "config", "--get-urlmatch", "credential.helper", url) == "" {
		runner = runner.WithSetting("credential.helper", g.CredentialHelper)
	}
	return runner.WithEnv(pushProtocols)
}

// Online runs git in one of vigil's own bare repositories, able to reach a remote with the user's credentials.
func (g Git) Online(ctx context.Context, gitDir, url string) git.Runner {
	return g.online(ctx, g.in(gitDir).WithEnv("GIT_DIR="+gitDir), url)
}

// Address checks a remote that the user has named, and makes a path absolute.
func Address(url, dir string) (string, error) {
	plain := withoutCredentials(url, dir)
	if strings.HasPrefix(url, "-") || strings.Contains(url, "::") {
		return "", errors.New("that is no address of a git remote; write it like git@example.com:acme/runs.git")
	} else if plain != url && !filepath.IsAbs(plain) {
		return "", errors.New("the address is kept with the run, so it must hold no user or token; give git those through a credential helper")
	}
	return plain, nil
}

// Receive gives the user's repository some commits of another on this machine. None of its refs moves.
func (g Git) Receive(ctx context.Context, s *state.Source, from string, commits ...string) error {
	repo := g.in(s.Repository).WithEnv("GIT_ALLOW_PROTOCOL=file")
	if repo.Succeeds(ctx, slices.Concat([]string{"rev-list", "--quiet", "--objects"}, commits, []string{"--not", "--all"})...) {
		return nil
	}
	return repo.WithSetting("protocol.version", "2").Run(ctx, nil, append([]string{"fetch", "-q", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--", from}, commits...)...)
}

// Push creates or fast-forwards a branch on the remote that the run recorded at its start.
func (r *Repo) Push(ctx context.Context, commit, name string) error {
	if err := r.pushLargeFiles(ctx, commit); err != nil {
		return err
	}
	return r.user.online(ctx, r.bare, r.source.Remote).Run(ctx, nil,
		"push", "-q", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--", r.source.Remote, commit+":refs/heads/"+name)
}

// Fetch gives the commit that a branch of a remote is at, or nothing if there is no such branch.
// The user's repository gets its objects, and none of their refs moves.
func (g Git) Fetch(ctx context.Context, s *state.Source, url, name string) (commit string, _ error) {
	repo, ref := g.online(ctx, g.in(s.Repository), url), "refs/heads/"+name
	listed, err := repo.Output(ctx, "ls-remote", "--", url, ref)
	for line := range strings.Lines(listed) {
		if id, found, _ := strings.Cut(strings.TrimSpace(line), "\t"); found == ref {
			commit = id
		}
	}
	// Having the commit does not mean having its history, as a fetch may have been cut off.
	complete := func() bool { return repo.Succeeds(ctx, "rev-list", "--quiet", "--objects", commit, "--not", "--all") }
	if err != nil || commit == "" || complete() {
		return commit, err
	}
	err = repo.Run(ctx, nil, "fetch", "-q", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--refmap=", "--", url, ref)
	if err == nil && !complete() {
		err = fmt.Errorf("the branch %s of %s moved while it was being fetched; try again", name, url)
	}
	return commit, err
}

// ValidBranchName reports whether git takes a name for a branch.
func (g Git) ValidBranchName(ctx context.Context, s *state.Source, name string) bool {
	return name != "HEAD" && !strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "refs/") &&
		git.Private(g.Path, s.GitDir).Succeeds(ctx, "check-ref-format", "refs/heads/"+name)
}

// remotesOf lists a repository's remotes, given its config and the name of the one to push to.
func remotesOf(config map[string]string, push, repository string) (remotes []state.Remote) {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		section, isURL := strings.CutSuffix(key, ".url")
		if name, isRemote := strings.CutPrefix(section, "remote."); isURL && isRemote {
			remotes = append(remotes, state.Remote{Name: name, URL: withoutCredentials(config[key], repository), Default: config[section+".gh-resolved"], Push: name == push})
		}
	}
	return remotes
}

// PresentRemotes is the run's remotes, with the default that the user has since chosen. In their own checkout an agent could have done that.
func (g Git) PresentRemotes(ctx context.Context, s *state.Source) []state.Remote {
	if len(s.Remotes) == 0 {
		return []state.Remote{{Name: "origin", URL: s.Remote, Push: true}}
	}
	remotes := slices.Clone(s.Remotes)
	for i, remote := range remotes {
		if s.Worktree {
			remotes[i].Default = g.in(s.Repository).OutputOrEmpty(ctx, "config", "--get", "remote."+remote.Name+".gh-resolved")
		}
	}
	return remotes
}

// IsOnTheWay reports whether a push of head to a branch that is at tip would neither fail nor bring back commits. Last is where the branch was.
func (r *Repo) IsOnTheWay(ctx context.Context, tip, last, head string) bool {
	return r.isAncestor(ctx, last, tip) && r.isAncestor(ctx, tip, head)
}
