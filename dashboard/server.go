// Package dashboard serves vigil's page and its HTTP API. It writes only caches to
// the run tree, and acts as the command line does, so it can be killed at any
// instant without disturbing a run. Every request passes the same guard, and all
// text in every answer is made inert.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io/fs"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

const (
	apiRoot = "/api/v1"

	writeTimeout = 30 * time.Second
	// A stop may take a minute to be forced, and a file may be large.
	requestTimeout = 3 * time.Minute
)

// Options is what a server shows, and to whom.
type Options struct {
	Home     *runtree.Home
	Operator operator.Operator
	Token    string
	// Page has index.html at its root.
	Page    fs.FS
	Version string
	// Roots are the resolved directories in and below which runs may be created.
	Roots []string
	// Hosts are the names that the server answers to, besides its own address and loopback.
	Hosts []string
	// Certificate, if set, turns on TLS. Its Leaf is set.
	Certificate *tls.Certificate
	BehindProxy bool
	// OnlyRun, if set, is the one run that is served.
	OnlyRun string
	// Store, if set, is the one whose runs are shown too, and in which new ones may be kept.
	Store string
	// Say takes one line for the person who started the server.
	Say func(line string)
}

type server struct {
	Options
	runs  *runtree.Monitor
	cache *runCache
	// tasks maps a taskKey to that run's whole task in lower case, once a search has needed it.
	tasks sync.Map
	// epoch tells this server's versions of the list from an earlier one's.
	epoch string
}

// Serve answers requests until ctx ends, and closes the listener. Each task runs for as long, and shares the list of runs.
func (site *Site) Serve(ctx context.Context, tasks ...func(context.Context, *runtree.Monitor)) (err error) {
	defer site.Close()
	s := &server{Options: site.Options, cache: &runCache{home: site.Home, operator: site.Operator}, epoch: rand.Text()[:8]}
	defer s.cache.close()
	s.runs, err = s.Home.NewMonitor(runtree.MonitorOptions{
		OnlyRun: s.OnlyRun, Removed: s.cache.forget, Encode: func(summary *view.Summary) []byte { return encode(summary) },
	})
	if err != nil {
		return err
	}
	defer s.runs.Close()

	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	background.Go(func() { s.runs.Follow(ctx) })
	for _, work := range tasks {
		background.Go(func() { work(ctx, s.runs) })
	}

	web := &http.Server{
		Handler: s.guard(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: requestTimeout, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: log.New(lineWriter(s.Say), "", 0),
	}
	background.Go(func() {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = web.Shutdown(grace)
		_ = web.Close()
	})
	if s.Certificate == nil {
		err = web.Serve(site.listener)
	} else {
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*s.Certificate}}
		err = web.ServeTLS(site.listener, "", "")
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

type lineWriter func(string)

func (say lineWriter) Write(line []byte) (int, error) {
	say(string(line[:len(line)-1]))
	return len(line), nil
}

func (s *server) routes() http.Handler {
	router := chi.NewRouter()
	router.NotFound(handle(func(http.ResponseWriter, *http.Request) error {
		return problemf(http.StatusNotFound, "there is nothing at this path; docs/reference/api.md lists the routes")
	}))
	router.MethodNotAllowed(handle(func(_ http.ResponseWriter, r *http.Request) error {
		return problemf(http.StatusMethodNotAllowed, "this path does not take %s", r.Method)
	}))
	router.Route(apiRoot, func(api chi.Router) {
		api.Get("/server", handle(s.describeServer))
		api.Get("/options", handle(s.describeOptions))
		api.Get("/stream", handle(s.streamList))
		api.Get("/report", handle(s.getNight))
		api.Get("/spending", handle(s.getSpending))
		api.Get("/runs", handle(s.listRuns))
		api.Post("/runs", handle(s.createRun))
		api.Route("/runs/{id}", func(run chi.Router) {
			run.Get("/", s.onRun(getRun))
			run.Get("/stream", s.onRun(s.streamRun))
			run.Get("/timeline", s.onRun(getTimeline))
			run.Get("/events", s.onRun(listEvents))
			run.Get("/rounds", s.onRun(listRounds))
			run.Get("/rounds/{n}", s.onNumber(getRound))
			run.Get("/episodes/{n}/steps", s.onNumber(listSteps))
			run.Get("/episodes/{n}/files", s.onNumber(listEpisodeFiles))
			run.Get("/episodes/{n}/files/{name}", s.onNumber(getEpisodeFile))
			run.Get("/episodes/{n}/images/{name}", s.onNumber(getImage))
			run.Get("/checks/{name}", s.onRun(getCheckLog))
			run.Get("/services/{name}", s.onRun(getServiceLog))
			run.Get("/report", s.onRun(s.getReport))
			run.Get("/diff", s.onRun(s.getDiff))
			run.Get("/checkpoints/{n}/files", s.onNumber(s.listCheckpointFiles))
			run.Get("/checkpoints/{n}/file", s.onNumber(s.getCheckpointFile))
			run.Post("/answer", onCommand(s, state.Answer, s.answer))
			run.Post("/tell", onCommand(s, state.Tell, s.tell))
			run.Post("/stop", onCommand(s, state.Stop, s.end))
			run.Post("/abort", onCommand(s, state.Abort, s.end))
			run.Post("/resume", onCommand(s, state.Resume, s.resume))
			run.Post("/withdraw", onCommand(s, state.Withdraw, s.withdraw))
			run.Post("/budget", onCommand(s, state.Amend, s.setBudget))

			run.Get("/patch", s.onRun(s.getPatch))
			run.Post("/publish", onDecision(s, s.publish))
			run.Post("/restore", onDecision(s, s.restore))
			run.Post("/archive", onDecision(s, s.archive))
			run.Delete("/", handle(s.removeRun))
		})
	})
	router.Get("/*", handle(s.servePage))
	router.Head("/*", handle(s.servePage))
	return router
}

// onRun hands a handler the run that the path names, caught up with its journal.
func (s *server) onRun(do func(http.ResponseWriter, *http.Request, *runIndex) error) http.HandlerFunc {
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		id := chi.URLParam(r, "id")
		if s.OnlyRun != "" && id != s.OnlyRun {
			return s.othersHidden()
		}
		c, err := s.cache.take(id)
		if err != nil {
			return err
		}
		defer s.cache.release(c)
		return do(w, r, c)
	})
}

func (s *server) othersHidden() error {
	return problemf(http.StatusNotFound, "this server shows only run %s; vigil serve shows them all", s.OnlyRun)
}
