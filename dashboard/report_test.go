//go:build unix

package dashboard

import (
	"net/http"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/report"
)

func TestTheNightsReportPutsWhatNeedsYouFirst(t *testing.T) {
	s := newSite(t).serve()
	s.newRun("broke", state.Ended{Status: state.Failed})
	s.newRun("done", proven...)
	night := decode[report.Night](s.get("report").is(http.StatusOK))
	s.equal("the runs", each(night.Runs, func(r report.Report) string { return r.ID }), []string{"broke", "done"})
}

func TestAServerOfOneRunReportsNoOther(t *testing.T) {
	s := newSite(t)
	s.newRun("mine")
	s.newRun("other")
	s.OnlyRun = "mine"
	s.serve().get("report").is(http.StatusNotFound, "only run mine")
}
