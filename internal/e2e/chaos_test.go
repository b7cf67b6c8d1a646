//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

var (
	chaosKills = flag.Int("chaos.kills", 16, "how many processes the chaos test kills, over as many runs as that takes")
	chaosSeed  = flag.Uint64("chaos.seed", 1, "seeds the chaos test's choice of victims, instants and commands")
)

const (
	chaosRounds = 3
	killsPerRun = 12
	// Past this many kills with no work finished between them, vigil may rightly give up.
	killsPerAdvance = 2
	longestLull     = 150 * time.Millisecond
	longestAmbush   = 300 * time.Millisecond
)

// victims are the kinds of process to kill. Some live only for milliseconds, so
// the kind is drawn first and then waited for.
var victims = []string{"supervisor", "worker", "agent", "agent's child", "check", "git", "command", both, everything, staged, staged}

const (
	both       = "supervisor and worker"
	everything = "everything at once"
	// staged is the worker, in the closing proof or while the instruction files are swapped.
	staged  = "worker with files staged"
	closing = "worker in the closing proof"
	landing = "worker in a landing"
)

func TestChaos(t *testing.T) { inChaos(t, killsPerRun, (*chaos).play) }

// inChaos plays runs until they have taken all the kills.
func inChaos(t *testing.T, quota int, play func(c *chaos, quota int) (kills int)) {
	t.Helper()
	t.Parallel()
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	tally := map[string]int{}
	for left := *chaosKills; left > 0 && !t.Failed(); tally["runs"]++ {
		t.Run(fmt.Sprint("run ", tally["runs"]+1), func(t *testing.T) {
			c := &chaos{rig: newSerialRig(t), random: random, tally: tally, tells: map[string]*command{}}
			left -= play(c, min(left, quota))
		})
	}
	t.Logf("seed %d, %d kills", *chaosSeed, *chaosKills)
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%5d %s", tally[name], name)
	}
}

// chaos is one run under attack.
type chaos struct {
	*rig
	random    *rand.Rand
	tally     map[string]int
	bystander int
	// driver is the run or resume that is seeing the run through.
	driver *command
	killed map[int]bool
	tells  map[string]*command
	// proofsAtRisk counts the kills that may have hit the process that proves the hook loaded.
	proofsAtRisk int
}

func (c *chaos) play(quota int) (kills int) {
	requireBystanderWell := c.startBystander()
	c.stage()
	c.killed = map[int]bool{}
	c.driver = c.prepare(runArgs("--no-wait")...).begin()
	var advances, killsSince int
	for deadline := time.Now().Add(5 * *patience); c.keepGoing(); {
		if time.Now().After(deadline) {
			c.t.Fatal("the run has not completed")
		}
		time.Sleep(time.Duration(c.random.Int64N(int64(longestLull))))
		if now := c.advances(); now > advances {
			advances, killsSince = now, 0
		}
		// The last kill of each run waits for the closing proof.
		victim := victims[c.random.IntN(len(victims))]
		if kills == quota-1 {
			victim = closing
		}
		if kills < quota && killsSince < killsPerAdvance && c.strike(victim) {
			kills, killsSince = kills+1, killsSince+1
			if c.random.IntN(3) == 0 && c.exists(c.runFile("run.json")) {
				text := fmt.Sprintf("Instruction %d of the night.", len(c.tells))
				c.tells[text] = c.start("tell", runID, text)
			}
		}
	}
	c.judgeCommands()
	episodes, rounds := c.judgeEpisodes(runID)
	if starts := len(c.calls("")); starts > episodes {
		c.t.Errorf("%d agents were started, and the journal knows of %d", starts, episodes)
	}
	equal(c.t, "the run had several rounds", rounds >= chaosRounds, true)
	c.is("completed")
	c.wantFiles(map[string]string{
		"done.txt": "done\n", "dist/out": "built\n", ".env": "changed\n", "a_test.sh": "# old\n# new\n", "AGENTS.md": "new\n", "CLAUDE.local.md": "new\n",
	})
	files, aside := c.filesAndSetAside()
	equal(c.t, "files set aside", toJSON(aside), "{}")
	lacks(c.t, toJSON(slices.Collect(maps.Keys(files))), ".vigil")
	equal(c.t, "the closing proof left files out", c.observe(nil).Checks.Closing.LeftOut.Any(), true)
	requireBystanderWell()
	return kills
}

func (c *chaos) stage() {
	c.project(map[string]string{".gitignore": "dist\n.env\n*.local.md\n", ".env": "mine\n", "a_test.sh": "# old\n", "AGENTS.md": "old\n"})
	c.set("agents.claude.argv", c.alone(c.player("claude", "claude")...))
	c.set("retry.base", "10ms")
	c.set("run.checks", []string{shellWords(c.alone("sh", "-c", "sleep 0.02; "+doneCheck))})
	// A daemon that is slow to go widens the gap between a finished stream and its record.
	work := steps{c.runs("(trap 'sleep 0.1; exit' TERM; sleep 600 & wait) & echo $$ >> log.txt; sleep 0.05"), {Pause: 20 * time.Millisecond}}
	// The agent writes these itself, as it would go on without them if a shell that was to write them were killed.
	// It writes them several times, as a call whose hook is killed is refused.
	last := steps{
		writes("dist/out", "built\n"), writes(".env", "changed\n"), writes("a_test.sh", "# old\n# new\n"),
		writes("AGENTS.md", "new\n"), writes("CLAUDE.local.md", "new\n"), writes("done.txt", "done\n"),
	}
	var rules []rule
	for round := 1; round < chaosRounds; round++ {
		rules = append(rules, rule{Role: executor, Round: round, Steps: work, Answer: "One step further."})
	}
	c.script(append(rules,
		rule{Role: executor, Steps: append(work, slices.Repeat(last, killsPerAdvance+1)...), Answer: "Done."},
		rule{Role: auditor, UnlessFile: "done.txt", Steps: steps{{Read: "log.txt"}}, Answer: verdict("pass", "unmet")},
	)...)
}

// startBystander starts the operator's own agent session, in the same workspace.
func (c *chaos) startBystander() (requireWell func()) {
	program := filepath.Join(c.mkdir("bystander"), "claude")
	must(c.t, os.Symlink(selfPath, program))
	cmd := exec.Command(program, "_idle")
	cmd.Dir, cmd.Env = c.workspace, []string{"HOME=" + c.home, "GORACE=" + c.env["GORACE"]}
	input, err := cmd.StdinPipe()
	must(c.t, err)
	output, err := cmd.StdoutPipe()
	must(c.t, err)
	must(c.t, cmd.Start())
	c.bystander = cmd.Process.Pid
	c.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return func() {
		_, err := input.Write([]byte{'?'})
		if err == nil {
			_, err = io.ReadFull(output, make([]byte, 1))
		}
		if err != nil {
			c.t.Errorf("the bystander was harmed: %v", err)
		}
	}
}

// keepGoing does what a scheduler would: it starts the run again when it is found down.
func (c *chaos) keepGoing() bool {
	if !c.driver.hasExited() {
		return true
	}
	switch code, said := c.driver.code(), c.driver.output(); {
	case code == exitOK:
		return false
	case code == exitUnproven && strings.Contains(said, ", interrupted: "):
		c.tally["restarts by hand, with supervisor and worker gone"]++
	case code == exitFailed && strings.Contains(said, "the supervisor ended with SIGKILL"):
	case code == exitUsage && strings.Contains(said, "signal: killed") && !c.exists(c.runFile("run.json")):
	case !c.killed[c.driver.Process.Pid]:
		c.t.Fatalf("the run came to rest with exit %d", code)
	}
	args := runArgs("--no-wait")
	if c.random.IntN(2) == 0 && c.exists(c.runFile("run.json")) {
		args = []string{"resume", runID, "--no-wait"}
	}
	c.driver = c.start(args...)
	return true
}

// advances counts the episodes that ended well.
func (c *chaos) advances() (n int) {
	if !c.exists(c.runFile("run.json")) {
		return 0
	}
	for _, ended := range events[state.EpisodeEnded](c.rig) {
		if !ended.Cut && ended.Failure == nil {
			n++
		}
	}
	return n
}

func (c *chaos) strike(kind string) (hit bool) {
	for began := time.Now(); !hit && time.Since(began) < longestAmbush; time.Sleep(time.Millisecond) {
		targets := slices.DeleteFunc(c.processes(), func(m member) bool {
			return m.pid == c.bystander || c.killed[m.pid] || !c.isOfKind(m, kind)
		})
		c.random.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		for _, m := range targets {
			if (!hit || kind == both || kind == everything) && c.trySignal(m.pid, syscall.SIGKILL) {
				hit, c.killed[m.pid] = true, true
			}
		}
	}
	if hit {
		c.tally["kills: "+kind]++
		// Until it execs, a child has its parent's command line.
		if strings.HasPrefix(kind, "agent") {
			c.proofsAtRisk++
		}
	}
	return hit
}

func (c *chaos) isOfKind(m member, kind string) bool {
	own := c.kindOf(m)
	if kind == closing && own == "worker" {
		seen := c.observe(nil)
		return seen.Checks.Running && seen.Guard.Due != nil
	}
	if kind == landing && own == "worker" {
		return m.argv[len(m.argv)-1] == runID && c.observe(nil).Tasks.Landing != nil
	}
	if kind == staged {
		plans, _ := filepath.Glob(filepath.Join(c.state, "workspaces", "*", "staged", "plan"))
		return own == "worker" && plans != nil
	}
	return kind == own || kind == everything || kind == both && (own == "supervisor" || own == "worker")
}

func (c *chaos) kindOf(m member) string {
	line := strings.Join(m.argv, " ")
	switch {
	case strings.Contains(line, doneCheck), strings.Contains(line, peaceCheck):
		return "check"
	case strings.Contains(line, " _scripted-agent "):
		return "agent"
	case strings.Contains(line, " _supervise "):
		return "supervisor"
	case strings.Contains(line, " _work "):
		return "worker"
	case filepath.Base(m.argv[0]) == "git" || strings.Contains(m.argv[0], "git-"):
		return "git"
	case slices.ContainsFunc(c.commands, func(command *command) bool { return command.Process.Pid == m.pid }):
		return "command"
	}
	return "agent's child"
}

// judgeCommands wants each acknowledged instruction in the journal once, and in every later prompt.
func (c *chaos) judgeCommands() {
	for _, tell := range c.tells {
		if code := tell.code(); code != exitOK && !c.killed[tell.Process.Pid] {
			c.t.Errorf("tell exited with %d: %s", code, tell.output())
		}
	}
	applied := map[string]int{}
	c.observe(func(record state.Record) {
		switch event := record.Event.(type) {
		case state.Commanded:
			if event.Verb == state.Tell {
				applied[event.Text]++
			}
		case state.EpisodeStarted:
			contains(c.t, c.read(c.runFile(fmt.Sprintf("episodes/%d/prompt.md", event.N))), slices.Collect(maps.Keys(applied))...)
		}
	})
	for text, tell := range c.tells {
		if tell.code() == exitOK {
			c.tally["instructions acknowledged"]++
		}
		if n := applied[text]; n > 1 || n == 0 && tell.code() == exitOK {
			c.t.Errorf("%q was applied %d times", text, n)
		}
	}
}

// judgeEpisodes wants each stream that holds a result to have counted, and its call not to be made again.
func (c *chaos) judgeEpisodes(id string) (episodes, round int) {
	type call struct {
		role    string
		round   int
		closing bool
	}
	finished := map[call]int{}
	var open call
	c.observeRun(id, func(record state.Record) {
		switch event := record.Event.(type) {
		case state.RoundStarted:
			round = event.Round
		case state.EpisodeStarted:
			open, episodes = call{string(event.Role), round, event.Closing}, episodes+1
			if earlier := finished[open]; earlier != 0 {
				c.t.Errorf("episode %d repeats episode %d, which had finished", event.N, earlier)
			}
		case state.EpisodeEnded:
			stream := c.read(c.runFile(fmt.Sprintf("../%s/episodes/%d/stream.log", id, event.N)))
			switch {
			case !strings.Contains(stream, `"type":"result"`):
				c.tally["episodes cut off"]++
				return
			case event.Failure != nil && strings.Contains(event.Failure.Message, "without having loaded vigil's hook") && c.proofsAtRisk > 0:
				c.proofsAtRisk--
				c.tally["episodes refused, as their hook's proof was killed"]++
				return
			case event.Cut || event.Failure != nil:
				c.t.Errorf("the stream of episode %d has a result, and the journal says %+v", event.N, event)
			case !event.LastSeen.IsZero():
				c.tally["episodes finished, of which read from the stream after a crash"]++
			}
			c.tally["episodes finished"]++
			finished[open] = event.N
		}
	})
	c.tally["rounds"] += round
	return episodes, round
}
