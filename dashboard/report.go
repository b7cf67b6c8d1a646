package dashboard

import (
	"net/http"
	"time"

	"github.com/vigil/vigil/runtree/report"
)

func (s *server) getReport(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	made, err := report.Reporter{Git: s.Operator.Git, Now: time.Now()}.Run(r.Context(), c.run)
	if err != nil {
		return err
	}
	return reply(w, made)
}

func (s *server) getNight(w http.ResponseWriter, r *http.Request) error {
	if s.OnlyRun != "" {
		return s.othersHidden()
	}
	night, err := report.Reporter{Git: s.Operator.Git, Now: time.Now()}.Night(r.Context(), s.Home)
	if err != nil {
		return err
	}
	return reply(w, night)
}
