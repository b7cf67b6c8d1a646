//go:build unix

package dashboard

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

func TestEveryRouteNeedsTheToken(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("1", question)
	routes := 0
	s.check(chi.Walk((&server{}).routes().(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if route == "/*" {
			return nil
		}
		routes++
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "1")
		for _, header := range []string{"", "Bearer", "Bearer wrong", "Bearer " + token + "x", "Basic " + token, token} {
			s.do(method, path+"?token="+token, "{}", "Authorization: "+header, "Cookie: token="+token).is(http.StatusUnauthorized, `"unauthorized"`)
		}
		return nil
	}))
	s.equal("some routes were tried", routes > 20, true)
	s.equal("the run", must(run.Observe()).Status, state.Waiting)
	s.get("runs/1").is(http.StatusOK)
}

func TestHostAndOrigin(t *testing.T) {
	s := newSite(t)
	s.Hosts = []string{"vigil.example"}
	s.serve()
	for _, host := range []string{"localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9", "vigil.example:8443"} {
		s.get("runs", "Host: "+host).is(http.StatusOK)
		s.get("runs", "Host: "+host, "Origin: http://"+host).is(http.StatusOK)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1"} {
		s.get("runs", "Host: "+host).is(http.StatusForbidden, "allowed_hosts")
		s.get("/", "Host: "+host).is(http.StatusForbidden)
	}
	for _, origin := range []string{"null", "http://other.example", "http://127.0.0.1:9", "https://vigil.example", strings.Replace(s.url, "http", "https", 1)} {
		s.get("runs", "Origin: "+origin).is(http.StatusForbidden)
		s.post("runs", "{}", "Origin: "+origin).is(http.StatusForbidden, "requests from")
	}

	s.BehindProxy = true
	s.serve().get("runs", "Origin: https://vigil.example").is(http.StatusOK)
	s.get("runs", "Origin: https://other.example").is(http.StatusForbidden)
}

func TestTLSAnswersToItsCertificatesNames(t *testing.T) {
	s := newSite(t)
	donor := httptest.NewUnstartedServer(nil)
	donor.EnableHTTP2 = true
	donor.StartTLS()
	donor.Close()
	s.Certificate = &tls.Certificate{Certificate: donor.TLS.Certificates[0].Certificate, PrivateKey: donor.TLS.Certificates[0].PrivateKey}
	s.Certificate.Leaf = must(x509.ParseCertificate(s.Certificate.Certificate[0]))
	s.serve()
	s.client, s.url = donor.Client(), strings.Replace(s.url, "http", "https", 1)
	name := s.Certificate.Leaf.DNSNames[0]
	s.get("runs", "Host: "+name, "Origin: https://"+name).is(http.StatusOK)
	s.get("runs", "Host: other.example").is(http.StatusForbidden)
	list := s.listen("stream", "")
	s.newRun("a")
	list.until("summary", `"id":"a"`)
}

func TestPageNeedsNoTokenAndHasAStrictPolicy(t *testing.T) {
	s := newSite(t).serve()
	page := s.get("/", "Authorization: ").is(http.StatusOK, "<!doctype html>")
	policy := page.header.Get("Content-Security-Policy")
	s.equal("the policy "+policy, strings.HasPrefix(policy, "default-src 'none'") && !strings.Contains(policy, "unsafe"), true)
	s.equal("the script's type", s.get("/assets/app.js").header.Get("Content-Type"), "text/javascript; charset=utf-8")
	s.get("/assets/").is(http.StatusNotFound)
	s.get("nothing").is(http.StatusNotFound, `"not_found"`)
	s.get("runs/a/stop").is(http.StatusMethodNotAllowed)
}

func TestBodiesAreSmallStrictJSON(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", completed)
	s.post("runs/a/tell", `{"text": "x"}`, "Content-Type: text/plain").is(http.StatusUnsupportedMediaType)
	s.post("runs/a/tell", `{"text": "x"}`, "Content-Type: ").is(http.StatusUnsupportedMediaType)
	s.post("runs/a/tell", `{"text": "x"}`+strings.Repeat(" ", maxBody)).is(http.StatusRequestEntityTooLarge)
	for _, body := range []string{`{"text": `, `{"txet": "x"}`, `{"text": 1}`, `{"text": "x"} {}`, `[]`, `{"text": " "}`, `{"text": "a\u0000b"}`,
		`{"text": "` + strings.Repeat("x", 300<<10) + `"}`} {
		s.post("runs/a/tell", body).is(http.StatusBadRequest, `"invalid"`)
	}
	for body, fault := range map[string]string{
		`[]`:                                   "it has a JSON array in place of an object",
		`{"max_rounds": "3"}`:                  ": max_rounds has a JSON string in place of a whole number",
		`{"checks": "make"}`:                   ": checks has a JSON string in place of an array",
		`{"roles": {"manager": {"model": 1}}}`: ": roles.manager.model has a JSON number in place of a string",
		`{"tsk": 1}`:                           ": unknown key",
	} {
		s.post("runs", body).is(http.StatusBadRequest, fault)
	}
	s.equal("the instructions", len(must(run.Observe()).Contract.Instructions), 0)
	s.post("runs/a/tell", `{"text": "x"}`, "Content-Type: application/json; charset=utf-8").is(http.StatusOK)
	for _, path := range []string{"runs?limit=0", "runs?offset=-1", "runs?sort=up", "runs?status=failed,wating", "runs/a/events?after=x", "runs/a/rounds?limit=-1", "runs/a/diff?to=HEAD"} {
		s.get(path).is(http.StatusBadRequest)
	}
}

const secret = "not for the page"

func (a answer) refuses(statuses ...int) {
	a.site.Helper()
	for _, status := range statuses {
		if a.status == status && !strings.Contains(a.body, secret) {
			return
		}
	}
	a.site.Fatalf("got status %d, want one of %v: %s", a.status, statuses, a.body)
}

func TestPathsCannotLeaveTheRun(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", started(1, episode.Manager))
	s.put(filepath.Join(run.Path(), "episodes", "1", "prompt.md"), "Role: manager.")
	for _, dir := range []string{s.Home.Path(), run.Path(), filepath.Join(run.Path(), "checks"), filepath.Join(run.Path(), "episodes", "1")} {
		s.put(filepath.Join(dir, "secret"), secret)
	}
	s.get("runs/a/episodes/1/files/prompt.md").is(http.StatusOK, "Role: manager.")
	for _, path := range []string{
		"/../secret", "/assets/../../secret", "/assets/%2e%2e/%2e%2e/secret", "//secret", "runs/..", "runs/%2e%2e", "runs/..%2fruns%2fa", "runs/a/../../../secret",
		"runs/a/checks/secret", "runs/a/checks/..%2fsecret", "runs/a/checks/../secret", "runs/a/episodes/1/files/secret",
		"runs/a/episodes/1/files/..%2f..%2fsecret", "runs/a/episodes/../files/prompt.md", "runs/a/episodes/-1/steps", "runs/a/episodes/1/files/prompt.md%00",
	} {
		s.get(path).refuses(http.StatusNotFound)
	}
}

func TestPlantedLinksAreNotFollowed(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", wholeRound(1, true, "x")...)
	outside := t.TempDir()
	for _, name := range []string{"prompt.md", "steps.jsonl", "hard"} {
		s.put(filepath.Join(outside, name), `{"kind":"text","text":"`+secret+`"}`+"\n")
	}
	plant := func(link func(string, string) error, target, path string) {
		s.check(os.MkdirAll(filepath.Dir(path), 0o700))
		s.check(os.RemoveAll(path))
		s.check(link(target, path))
	}
	plant(os.Symlink, filepath.Join(outside, "prompt.md"), filepath.Join(run.Path(), "episodes/1/prompt.md"))
	plant(os.Symlink, filepath.Join(outside, "steps.jsonl"), filepath.Join(run.Path(), "episodes/1/steps.jsonl"))
	plant(os.Symlink, outside, filepath.Join(run.Path(), "episodes/2"))
	plant(os.Link, filepath.Join(outside, "hard"), filepath.Join(run.Path(), "checks/8-1.log"))
	plant(os.Symlink, outside, run.StorePath())
	for _, path := range []string{"episodes/1/files/prompt.md", "episodes/1/steps", "episodes/2/files/prompt.md?view=text", "episodes/2/steps", "checks/8-1.log", "checkpoints/1/files"} {
		s.get("runs/a/" + path).refuses(http.StatusForbidden)
	}
	s.get("runs/a/episodes/2/files").refuses(http.StatusNotFound)
	for replay, e := s.listen("runs/a/stream", "0"), (sent{}); e.event != "run"; e = replay.next() {
		s.equal("a step came through a link", e.event == "step", false)
	}

	plant(os.Symlink, run.Path(), filepath.Join(filepath.Dir(run.Path()), "alias"))
	other := s.newRun("b", completed)
	s.get("runs/b").is(http.StatusOK)
	plant(os.Symlink, run.JournalPath(), other.JournalPath())
	for _, id := range []string{"alias", "b"} {
		s.get("runs/"+id).is(http.StatusUnprocessableEntity, "link")
	}
	s.equal("the damaged runs", s.ids("runs?status=damaged"), []string{"alias", "b"})

	s.put(filepath.Join(filepath.Dir(run.Path()), "stray"), "")
	s.get("runs/stray").is(http.StatusUnprocessableEntity, "run stray is damaged")
}

func TestOneRunServerShowsAndTouchesNoOther(t *testing.T) {
	s := newSite(t)
	s.newRun("a", question)
	s.newRun("b", question)
	s.OnlyRun, s.Roots = "a", nil
	s.serve()
	s.equal("the list", s.ids("runs"), []string{"a"})
	s.get("server").is(http.StatusOK, `"only_run":"a"`, `"can_create":false`)
	s.get("runs/b").is(http.StatusNotFound)
	s.post("runs/b/stop", "{}").is(http.StatusNotFound)
	s.post("runs", `{"task": "x", "workspace": "`+s.root+`"}`).is(http.StatusForbidden)
	s.post("runs/a/stop", "{}").is(http.StatusOK, `"status":"stopped"`)
}
