//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// serves declares a service that answers on a TCP port with its run's id.
func (r *rig) serves(port string) (asks string) {
	asks = selfPath + " _get http://127.0.0.1:" + port
	r.set("services.web.command", selfPath+" _serve 127.0.0.1:"+port+` "$VIGIL_RUN_ID"`)
	r.set("services.web.ready", asks)
	return asks + ` | grep -x "$VIGIL_RUN_ID"`
}

func (r *rig) startNamed(id, check string) *command {
	return r.start("run", "--id", id, "--worktree", "--no-wait", "--check", check, task)
}

func TestRunsHavePortsOfTheirOwn(t *testing.T) {
	r := newRig(t)
	r.project(nil)
	r.set("env.set.PORT", "$VIGIL_PORT")
	check := r.serves("$PORT") + " && echo $VIGIL_PORT >>" + r.side + "/ports"
	r.script(r.heldExecutor())
	one, two := r.startNamed("one", check), r.startNamed("two", check)
	r.call(executor, 2)
	r.release()
	one.exits(exitOK)
	two.exits(exitOK)
	ports := slices.Compact(slices.Sorted(slices.Values(strings.Fields(r.read(r.side + "/ports")))))
	equal(t, "blocks of ports", len(ports), 2)
	equal(t, "they are ten apart", strings.HasSuffix(ports[0], "0") && strings.HasSuffix(ports[1], "0"), true)
}

func TestRunsWhoseServicesNeedOnePortTakeTurns(t *testing.T) {
	r := newRig(t)
	r.project(nil)
	check := r.serves(strconv.Itoa(runtree.FreePorts() + 500))
	r.script(r.heldExecutor())
	one := r.startNamed("one", check)
	r.call(executor, 1)
	two := r.startNamed("two", check)
	two.waitToSay("waits for its turn after one")
	r.release()
	one.exits(exitOK)
	two.exits(exitOK)
}

func TestALimitedNetworkHasOnlyItsHostsAndItsOwnLoopback(t *testing.T) {
	if !hasView() {
		t.Skip("there are no namespaces")
	}
	r := newRig(t)
	answer := func(text string) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, text, r.Host) }))
		t.Cleanup(server.Close)
		return server
	}
	// The user's own proxy stands for the internet.
	internet, listed, unlisted := answer("far"), answer("listed"), answer("unlisted")
	r.env["HTTP_PROXY"] = internet.URL
	r.set("sandbox.network", []string{"*.allowed.test", strings.TrimPrefix(listed.URL, "http://")})
	get := selfPath + " _get "
	check := strings.Join([]string{
		r.serves("$VIGIL_PORT"), get + "http://a.allowed.test | grep 'far a.allowed.test'", get + listed.URL, "! " + get + unlisted.URL, "! " + get + internet.URL,
		"! " + get + "http://refused.test", "! " + get + "https://notallowed.test",
	}, " && ")
	said := r.run(exitOK, "--check", check)
	contains(t, said, "Network: only *.allowed.test, 127.0.0.1:", "refused a connection to refused.test", "does not list them: refused.test, notallowed.test")
	equal(t, "records", len(events[state.HostRefused](r)), 2)
	contains(t, r.lastPrompt(executor), "these have been refused: refused.test")
}

func TestAPortOfTheMachinesThatACheckNeedsIsNamed(t *testing.T) {
	if !hasView() {
		t.Skip("there are no namespaces")
	}
	r := newRig(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(server.Close)
	r.set("sandbox.network", []string{})
	check, line := selfPath+" _get "+server.URL, `network = ["localhost:`+strings.TrimPrefix(server.URL, "http://127.0.0.1:")+`"]`
	contains(t, r.vigil(exitFailed, "doctor", "--check", check), line)
	contains(t, r.run(exitUnproven, "--check", check, "--max-rounds", "1"), line)
}

func TestARunWhoseNetworkCannotBeLimitedIsRefused(t *testing.T) {
	r := newRigWithoutView(t)
	r.set("sandbox.network", []string{})
	r.startRun().refuses("[sandbox] network cannot be enforced")
	r.set("sandbox.network", []string{"https://example.com/"})
	r.startRun().refuses("with no scheme or path")
}
