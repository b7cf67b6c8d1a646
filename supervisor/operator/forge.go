package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/internal/text/mask"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/forge"
	"github.com/vigil/vigil/supervisor/forge/github"
)

var errNoGH = errors.New("GitHub's gh is not on PATH; install it, and run gh auth login")

// openForge gives the one that a Follower keeps, if this is its operator. The user's config is read afresh.
func (o Operator) openForge(home *runtree.Home) (forge.Forge, error) {
	gh, err := proc.LookPath("gh", o.Env["PATH"])
	if err != nil {
		return nil, errNoGH
	}
	options, configErr := config.LoadForge(o.ConfigInput(config.Overrides{}, ""))
	dir, err := home.ForgeDir()
	client := cmp.Or(o.kept, github.New(gh, dir, o.Env))
	if err := errors.Join(configErr, err); err != nil {
		return nil, err
	}
	client.Bots = options.Bots
	return client, nil
}

// scrubber cleans a text that comes from a forge, or goes to one, of every secret that is known or looks like one.
func (o Operator) scrubber(ctx context.Context, f forge.Forge, host string, s settings.Settings, more ...string) func(string) string {
	masker := mask.New(slices.Concat(machine.Secrets(s, o.Env), f.Secrets(ctx, host), more))
	return func(text string) string { return inert.Text(mask.Shapes(masker.String(text))) }
}

// pushedTo names the repository that a run pushes to. It is zero for a path.
func (o Operator) pushedTo(ctx context.Context, source *state.Source) forge.Repository {
	repository, overSSH := forge.ParseRemote(source.Remote)
	for _, remote := range source.Remotes {
		if remote.Push && repository.Host == "" {
			repository, overSSH = forge.ParseRemote(remote.URL)
		}
	}
	if ssh, err := proc.LookPath("ssh", o.Env["PATH"]); err == nil && overSSH {
		ask := exec.CommandContext(ctx, ssh, "-G", "--", repository.Host)
		ask.Env = proc.Environ(o.Env)
		out, _ := ask.Output() // Then the host is no alias.
		for line := range strings.Lines(string(out)) {
			if host, found := strings.CutPrefix(strings.TrimSpace(line), "hostname "); found {
				repository.Host = host
			}
		}
	}
	return repository
}

// urlOf is how the user's git reaches a repository, given how it reaches another of the same forge.
func urlOf(repository forge.Repository, source *state.Source, pushed forge.Repository) string {
	if repository.Is(pushed) {
		return source.Remote
	}
	for _, remote := range source.Remotes {
		if named, _ := forge.ParseRemote(remote.URL); strings.EqualFold(named.Path, repository.Path) {
			return remote.URL
		}
	}
	if named, _ := forge.ParseRemote(source.Remote); named.Path != "" {
		return source.Remote[:strings.LastIndex(source.Remote, named.Path)] + repository.Path + ".git"
	}
	return repository.URL() + ".git"
}

// withLogs gives the feedback as a run stores it: with its logs, masked, and cut to size.
func withLogs(ctx context.Context, f forge.Forge, repository forge.Repository, work forge.Work, scrub func(string) string) ([]state.Feedback, error) {
	for i := range work.Feedback {
		item := &work.Feedback[i]
		if failure, failed := work.Failures[item.Key]; failed {
			log, err := f.Log(ctx, repository, failure)
			if err != nil {
				return nil, fmt.Errorf("read the log of %s: %w", failure.Job, err)
			}
			item.Text = log
		}
		item.Subject, item.Text = scrub(item.Subject), scrub(item.Text)
	}
	forge.Fit(work.Feedback)
	return work.Feedback, nil
}

func ignoredNote(authors []string) string {
	return "comments by " + state.NamesOf(authors).String() + " are left out, as only you, people with write access and the apps in [forge] bots count"
}
