package main

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/dashboard"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
	"github.com/vigil/vigil/web"
)

const anyLocalPort = "127.0.0.1:0"

func serveCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var given config.Overrides
	given.Register(flags, config.ServeOptions(), true)
	configFile := flags.String("config", "", configUsage)
	return func(args []string) error {
		if len(args) > 0 {
			return usagef("serve takes no arguments; give an address with --listen")
		}
		op, err := a.newOperator(*configFile)
		if err != nil {
			return err
		}
		serve, err := config.LoadServe(op.ConfigInput(given, ""))
		if err != nil {
			return usageError{err}
		}
		return a.serveAll(op, serve)
	}
}

func (a *app) serveAll(op operator.Operator, serve config.Serve) (err error) {
	if serve.WorkspaceRoots, err = a.workspaceRoots(serve.WorkspaceRoots); err != nil {
		return err
	}
	home, err := a.openHome()
	if err != nil {
		return err
	}
	defer home.Close()
	if serve.Store != "" {
		store, err := op.OpenStore(home, serve.Store)
		if err != nil {
			return asUsage(err)
		}
		serve.Store = store.URL()
	}
	site, err := a.listen(op, home, serve)
	if err != nil {
		return err
	}
	defer site.Close()
	scheduler := op.Spawner.NewScheduler(home, site.URL, a.env, serve.MaxParallel)
	defer scheduler.Close()
	leads := scheduler.Lead()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a.announceSite(site)
	if len(serve.WorkspaceRoots) == 0 {
		a.log.Say(view.Warning, "New runs are off, as this is / or a home directory. --workspace-root DIR allows them.")
	} else {
		a.log.Say(view.Plain, "New runs are allowed under %s.", strings.Join(serve.WorkspaceRoots, ", "))
	}
	if leads {
		a.log.Say(view.Plain, "Queued runs start from here, up to %d at a time.", serve.MaxParallel)
		runs, _ := home.List() // The dashboard reports the error.
		a.warnOfQueue(home, runs)
	} else {
		a.log.Say(view.Warning, "Another server starts the queued runs. This one takes over if that one ends.")
	}
	a.log.Say(view.Plain, "Ctrl-C ends the server, and every run goes on.")
	follower := &operator.Follower{Operator: op, Home: home, Address: site.URL, Slots: serve.MaxParallel, Say: site.Say}
	mirror := func(ctx context.Context, _ *runtree.Monitor) {
		if serve.Store != "" {
			op.Mirror(ctx, home, serve.Store, site.Say)
		}
	}
	return site.Serve(ctx, follower.Run, mirror, func(ctx context.Context, runs *runtree.Monitor) { scheduler.Run(ctx, runs, site.Say) })
}

func (a *app) workspaceRoots(dirs []string) ([]string, error) {
	if len(dirs) == 0 {
		here, err := paths.Resolve(".")
		if err != nil {
			return nil, usagef("cannot use the current directory: %w; name another with --workspace-root", err)
		}
		home, _ := paths.Resolve(a.env["HOME"])
		holdsHome := a.env["HOME"] != "" && paths.Within(home, here)
		if holdsHome || here == filepath.Dir(here) {
			return nil, nil
		}
		return []string{here}, nil
	}
	var roots []string
	for _, dir := range dirs {
		root, err := paths.Resolve(dir)
		if info, statErr := os.Stat(root); dir == "" || errors.Join(err, statErr) != nil || !info.IsDir() {
			return nil, usagef("the workspace root %q is not a directory; create it, or correct --workspace-root or workspace_roots", dir)
		}
		roots = append(roots, root)
	}
	return roots, nil
}

func (a *app) listen(op operator.Operator, home *runtree.Home, serve config.Serve) (*dashboard.Site, error) {
	// The server speaks from its own goroutines, so it has a screen of its own.
	screen := console.NewScreen(os.Stderr, a.env)
	var mu sync.Mutex
	say := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		screen.Say(view.Plain, "%s", line)
	}
	options := dashboard.Options{Home: home, Operator: op, Token: a.env[dashboard.TokenVariable], Page: web.Files(), Version: version(), Store: serve.Store, Say: say}
	site, err := dashboard.Listen(serve, options)
	return site, asUsage(err)
}

// announceSite shows the token only on a terminal: anything else may be a log.
func (a *app) announceSite(site *dashboard.Site) {
	if isTerminal(a.stdout) {
		a.out.Say(view.Strong, "Dashboard: %s/#token=%s", site.URL, url.QueryEscape(site.Token))
		return
	}
	a.out.Say(view.Strong, "Dashboard: %s", site.URL)
	a.log.Say(view.Plain, "Its token is in %s", site.TokenPlace)
}

// serveOneRun shows a run until stop is called.
func (a *app) serveOneRun(site *dashboard.Site, id string) (stop func()) {
	a.announceSite(site)
	site.OnlyRun = id
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := site.Serve(ctx); err != nil {
			site.Say("The dashboard has stopped: " + err.Error())
		}
	})
	return func() {
		cancel()
		serving.Wait()
	}
}
