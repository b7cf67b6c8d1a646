//go:build unix

package dashboard

import (
	"net/http"
	"testing"

	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
)

func TestARunLeadsToItsServicesOutput(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("night")
	declared := run.Spec().Settings
	declared.Services = []settings.Service{{Name: "web", Command: "serve", Ready: "curl"}, {Name: "db", Command: "db", Ready: "ping"}}
	s.write(run,
		runtree.Commanded{Command: runtree.Command{ID: "1", Verb: runtree.Resume, Settings: &declared}},
		runtree.ServicesTended{Services: []services.Status{{Name: "web", Problem: "it ended"}}})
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

func TestRoutineWorkBesideTheAgentsIsFaint(t *testing.T) {
	for _, c := range []struct {
		event runtree.Event
		want  tone
	}{
		{runtree.ServicesTended{Services: []services.Status{{Name: "web"}}}, faint},
		{runtree.ServicesTended{Services: []services.Status{{Name: "web", Problem: "it ended"}}}, warning},
		{runtree.Screenshot{Tool: "grim"}, faint},
		{runtree.Cloned{}, plain},
	} {
		if _, got := words(c.event); got != c.want {
			t.Errorf("%+v is %q, want %q", c.event, got, c.want)
		}
	}
}
