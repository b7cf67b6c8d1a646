package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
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

const (
	defaultListen = "127.0.0.1:7420"
	anyLocalPort  = "127.0.0.1:0"
	leastToken    = 16
)

func serveCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var given config.Serve
	flags.StringVar(&given.Listen, "listen", "", "listen on `ADDR`; port 0 picks a free one (default "+defaultListen+")")
	flags.StringVar(&given.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	flags.StringVar(&given.TLSKey, "tls-key", "", "the certificate's private key `FILE`")
	flags.BoolVar(&given.BehindProxy, "behind-proxy", false, "allow plain HTTP beyond loopback, as a proxy in front does the TLS")
	flags.StringArrayVar(&given.WorkspaceRoots, "workspace-root", nil, "allow new runs in and below `DIR` (repeatable; default: the current directory)")
	flags.IntVar(&given.MaxParallel, "max-parallel", 0, "start queued runs while fewer than `N` are at work (default 1)")
	configFile := flags.String("config", "", "read `FILE` in place of the user's config file")
	return func(args []string) error {
		if len(args) > 0 {
			return usagef("serve takes no arguments; give an address with --listen")
		}
		op, err := a.newOperator(*configFile)
		if err != nil {
			return err
		}
		serve, err := config.LoadServe(op.ConfigInput(config.Flags{}, ""))
		if err != nil {
			return usageError{err}
		}
		serve.Listen = cmp.Or(given.Listen, serve.Listen, defaultListen)
		serve.TLSCert, serve.TLSKey = cmp.Or(given.TLSCert, serve.TLSCert), cmp.Or(given.TLSKey, serve.TLSKey)
		if flags.Changed("behind-proxy") {
			serve.BehindProxy = given.BehindProxy
		}
		if flags.Changed("max-parallel") && given.MaxParallel < 1 {
			return usagef("--max-parallel takes a number from 1 up")
		}
		if public, err := url.Parse(serve.PublicURL); err == nil && public.Hostname() != "" {
			serve.AllowedHosts = append(serve.AllowedHosts, strings.ToLower(public.Hostname()))
		}
		serve.MaxParallel = cmp.Or(given.MaxParallel, serve.MaxParallel, 1)
		if len(given.WorkspaceRoots) > 0 {
			serve.WorkspaceRoots = given.WorkspaceRoots
		}
		return a.serveAll(op, serve)
	}
}

func (a *app) serveAll(op operator.Operator, serve config.Serve) error {
	roots, err := a.workspaceRoots(serve.WorkspaceRoots)
	if err != nil {
		return err
	}
	home, err := a.openHome()
	if err != nil {
		return err
	}
	defer home.Close()
	s, err := a.openSite(op, home, serve)
	if err != nil {
		return err
	}
	s.Roots, s.Keep = roots, true
	s.Scheduler = op.Launcher.NewScheduler(home, s.url, a.env, serve.MaxParallel)
	defer s.Scheduler.Close()
	leads := s.Scheduler.Lead()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s.announce(a.out, a.stdout)
	if len(roots) == 0 {
		a.log.Say(view.Warning, "New runs are off, as this is / or a home directory. --workspace-root DIR allows them.")
	} else {
		a.log.Say(view.Plain, "New runs are allowed under %s.", strings.Join(roots, ", "))
	}
	if leads {
		a.log.Say(view.Plain, "Queued runs start from here, up to %d at a time.", serve.MaxParallel)
		runs, _ := home.List() // The dashboard reports the error.
		a.warnOfQueue(home, runs)
	} else {
		a.log.Say(view.Warning, "Another server starts the queued runs. This one takes over if that one ends.")
	}
	a.log.Say(view.Plain, "Ctrl-C ends the server, and every run goes on.")
	return s.serve(ctx)
}

func (a *app) workspaceRoots(dirs []string) ([]string, error) {
	if len(dirs) == 0 {
		here, err := paths.Resolve(".")
		if err != nil {
			return nil, usagef("cannot use the current directory: %w; name another with --workspace-root", err)
		}
		if home, _ := paths.Resolve(a.env["HOME"]); here == filepath.Dir(here) || a.env["HOME"] != "" && paths.Within(home, here) {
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

// site is a dashboard that has its address and its token, but does not answer yet.
type site struct {
	dashboard.Options
	listener net.Listener
	url      string
	// tokenPlace says where the token is, without giving it.
	tokenPlace string
	log        *console.Screen
}

func (a *app) openSite(op operator.Operator, home *runtree.Home, serve config.Serve) (s *site, err error) {
	// The server speaks from its own goroutines, so it has a screen of its own.
	s = &site{tokenPlace: tokenVariable, log: console.NewScreen(os.Stderr, a.env)}
	var speaking sync.Mutex
	say := func(line string) {
		speaking.Lock()
		defer speaking.Unlock()
		s.log.Say(view.Plain, "%s", line)
	}
	s.Options = dashboard.Options{
		Home: home, Operator: op, Token: a.env[tokenVariable], Page: web.Files(), Version: "(devel)",
		Hosts: serve.AllowedHosts, BehindProxy: serve.BehindProxy, Say: say,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		s.Version = cmp.Or(info.Main.Version, s.Version)
	}
	if s.Token == "" {
		if s.Token, err = home.Token(context.Background()); err != nil {
			return nil, err
		}
		s.tokenPlace = home.TokenPath()
	}
	if strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, usagef("the token in %s cannot be sent in a header; use printable ASCII with no spaces", s.tokenPlace)
	}
	if len(s.Token) < leastToken {
		return nil, usagef("the token in %s could be guessed, by an agent too; use at least %d characters, or remove it and vigil makes one", s.tokenPlace, leastToken)
	}
	if serve.TLSCert != "" || serve.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(serve.TLSCert, serve.TLSKey)
		if err != nil {
			return nil, usagef("cannot use the TLS certificate: %w; give both --tls-cert and --tls-key, as PEM files", err)
		}
		s.Certificate = &certificate
	}
	return s, s.listen(serve.Listen)
}

func (s *site) listen(address string) error {
	host, _, err := net.SplitHostPort(address)
	var resolved *net.TCPAddr
	if err == nil {
		resolved, err = net.ResolveTCPAddr("tcp", address)
	}
	if err != nil {
		return usagef("%w; give --listen an address such as %s", err, defaultListen)
	}
	if !resolved.IP.IsLoopback() && s.Certificate == nil && !s.BehindProxy {
		return usagef("%s is beyond loopback, where plain HTTP would give the token away; add --tls-cert and --tls-key, or --behind-proxy", address)
	}
	if s.listener, err = net.ListenTCP("tcp", resolved); err != nil {
		return usagef("%w; choose another address with --listen, where port 0 picks a free one", err)
	}
	if host == "" || resolved.IP.IsUnspecified() {
		if host = "localhost"; s.Certificate != nil {
			host = certifiedHost(s.Certificate.Leaf)
		}
	}
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	link := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if s.Certificate != nil {
		link.Scheme = "https"
	}
	s.url, s.Hosts = link.String(), append(s.Hosts, host)
	return nil
}

// certifiedHost is a name that another machine can use, if the certificate has one.
func certifiedHost(leaf *x509.Certificate) string {
	for _, name := range leaf.DNSNames {
		if name != "localhost" && !strings.HasPrefix(name, "*") {
			return name
		}
	}
	for _, ip := range leaf.IPAddresses {
		if !ip.IsLoopback() {
			return ip.String()
		}
	}
	return "localhost"
}

// announce shows the token only on a terminal: anything else may be a log.
func (s *site) announce(screen *console.Screen, to any) {
	if isTerminal(to) {
		screen.Say(view.Strong, "Dashboard: %s/#token=%s", s.url, url.QueryEscape(s.Token))
		return
	}
	screen.Say(view.Strong, "Dashboard: %s", s.url)
	s.log.Say(view.Plain, "Its token is in %s", s.tokenPlace)
}

func (s *site) serve(ctx context.Context) error { return dashboard.Serve(ctx, s.listener, s.Options) }

// serveInBackground shows one run until stop is called.
func (s *site) serveInBackground(id string) (stop func()) {
	s.OnlyRun = id
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.serve(ctx); err != nil {
			s.Say("The dashboard has stopped: " + err.Error())
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
