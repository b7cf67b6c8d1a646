//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/state"
)

func TestAServiceLastsAsLongAsItsRun(t *testing.T) {
	const secret = "s3cret-of-the-service"
	r := newRig(t)
	socket, seen, escaped := filepath.Join(r.side, "web"), filepath.Join(r.side, "seen"), filepath.Join(r.home, "escaped")
	asks := func(word string) string { return shellWords([]string{selfPath, "_ask", socket, word}) }
	answer := func() string { text, _ := call(socket, "hello"); return text }
	r.env["WEB_TOKEN"] = secret
	r.set("env.pass", []string{"WEB_TOKEN"})
	// It goes into the background, litters the workspace as it starts, and serves the file as it then was.
	r.set("services.web.command", fmt.Sprintf(`echo "key $WEB_TOKEN"; test -f fit || exit 9; touch %s; echo $$ > web.pid; %s "$(cat done.txt)" &`,
		escaped, shellWords([]string{selfPath, "_listen", socket})))
	r.set("services.web.ready", asks("hello"))
	r.set("services.web.timeout", patience.String())
	looks := r.runs(asks("hello") + " >> " + seen)
	r.script(
		rule{Role: executor, Steps: steps{r.untilReleased(), looks, writes("done.txt", "done\n"), r.runs(asks("crash"))}, Answer: "Done."},
		rule{Role: auditor, Steps: steps{looks}, Answer: verdict("pass", "met")},
	)

	said := r.run(exitUnproven, "--check", asks("hello")+" | tee -a "+seen+" | grep done")
	contains(t, said, "service gate", "web is down: it ended (exit 9)", "key s3cr")
	r.played()

	r.write("fit", "")
	run := r.start("resume", runID)
	r.call(executor, 1)
	first := answer()
	r.kill(r.status().WorkerPID)
	r.call(executor, 2)
	second := answer()
	equal(t, "a new worker has a new service", first != "" && second != "" && second != first, true)

	r.crash()
	run.code()
	r.waitFor("the service to go with nobody to end it", func() bool { return answer() == "" })

	r.release()
	contains(t, r.resume(exitOK), "web is up (restarted after it went down)")
	r.requireNoProcess()
	lines := strings.Split(strings.TrimSuffix(r.read(seen), "\n"), "\n")
	equal(t, "answers to the baseline, the executor, the check and the auditor", len(lines), 4)
	lacks(t, lines[1], "done")
	contains(t, lines[2], "done")
	equal(t, "what the auditor got from the service that the check used", lines[3], lines[2])
	equal(t, "audits", len(r.episodesOf(auditor)), 1)
	equal(t, "voided changes", len(r.observe(nil).Guard.Tampering), 0)
	equal(t, "the service wrote outside the workspace", r.exists(escaped), !sandbox.Probe().Available)
	contains(t, r.read(r.runFile("services/web.log")), "key s3cr", "told to crash")
	contains(t, toJSON(events[state.ServicesEnsured](r)), "told to crash")
	lacks(t, said+toJSON(r.files(filepath.Join(r.state, "runs"))), secret)
}

func TestAServiceIsCorrectedAtItsGate(t *testing.T) {
	r := newRig(t)
	r.set("services.web.command", "exit 9")
	r.set("services.web.ready", `test -e "$TMPDIR/up"`)
	r.set("services.web.timeout", patience.String())
	r.script()
	r.startRun("--detach").exits(exitOK)
	r.reaches("waiting")
	contains(t, r.vigil(exitOK, "status", runID), "resume "+runID+" --reread-services")

	r.set("services.web.command", `touch "$TMPDIR/up"; exec sleep 600`)
	contains(t, r.resume(exitOK, "--reread-services"), "Service web: `touch", "service web is up")
	equal(t, "gates", len(events[state.GateOpened](r)), 1)
	r.requireNoProcess()
}
