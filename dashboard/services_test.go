//go:build unix

package dashboard

import (
	"net/http"
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func TestARunLeadsToItsServicesOutput(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("night")
	declared := run.Spec().Settings
	declared.Services = []settings.Service{{Name: "web", Command: "serve", Ready: "curl"}, {Name: "db", Command: "db", Ready: "ping"}}
	s.write(run,
		state.Commanded{Command: state.Command{ID: "1", Verb: state.Resume, Settings: &declared}},
		state.ServicesEnsured{Services: []state.ServiceStatus{{Name: "web", Problem: "it ended"}}})
	log := must(run.OpenServiceLog("web"))
	must(log.WriteString("<b>listening</b>"))
	s.check(log.Close())

	s.equal("the services", decode[runJSON](s.get("runs/night")).Services,
		[]serviceJSON{{Name: "web", Command: "serve", Ready: "curl", Problem: "it ended"}, {Name: "db", Command: "db", Ready: "ping"}})
	s.equal("the output", decode[textJSON](s.get("runs/night/services/web?view=text").is(http.StatusOK)).Text, "<b>listening</b>")
	for _, name := range []string{"db", "..%2Fservices%2Fweb", "..%5Cworker"} {
		s.get("runs/night/services/" + name).is(http.StatusNotFound)
	}
}
