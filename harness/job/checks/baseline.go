package checks

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/match"
)

// Baseline is what each check showed before any work, by its command. Its JSON form is part of the on-disk format.
type Baseline map[string]Findings

// Findings is what one run of a check showed, in more detail than the journal keeps.
type Findings struct {
	ExitCode int     `json:"exit_code"`
	TimedOut bool    `json:"timed_out,omitempty"`
	Tests    TestRun `json:"tests,omitempty"`
	// Words and Lines are those of the part of a failure's output that speaks of failing, or else of all of it.
	Words []string `json:"words,omitempty"`
	Lines int      `json:"lines,omitempty"`
}

var (
	colour      = match.Regexp(`\x1b\[[\d;]*[a-zA-Z]`)
	failureLine = match.Regexp(`(?i)\b(fail(s|ed|ures?|ing)?|\w*errors?|panic|not ok|assert\w*|\w*exception)\b|[✗✕✖×●]`)
	// These come with any failure, or are of a test that passed.
	routineLine = match.Regexp(`^(make(\[\d+\])?:|npm (ERR|error)|\s*(✓|✔|ok\b|=== (RUN|PAUSE|CONT|NAME)|--- PASS|# Subtest))|\bPASSED\b|\.\.\. ok$`)
	// Numbers, and the digits that end a temporary name, differ from one run to the next.
	word       = match.Regexp(`\b[\pL_][\pL\d_]*`)
	longNumber = match.Regexp(`\d{4,}`)
	tallyWord  = match.Regexp(`(?i)^(passed|passing|skipped|warnings?|deselected|xfailed)$`)
)

// Describe reads a check's whole output, if the check failed.
func Describe(result state.CheckResult, output io.Reader, tests TestRun) Findings {
	type summary struct {
		words map[string]bool
		lines int
	}
	findings := Findings{ExitCode: result.ExitCode, TimedOut: result.TimedOut, Tests: tests}
	all, failing := &summary{words: map[string]bool{}}, &summary{words: map[string]bool{}}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, logLimit+1<<20)
	for !result.Passed() && lines.Scan() {
		line, into := colour().ReplaceAllString(lines.Text(), ""), all
		switch {
		case routineLine().MatchString(line):
			continue
		case failureLine().MatchString(line):
			into = failing
		case failing.lines > 0:
			continue
		}
		into.lines++
		for _, w := range word().FindAllString(line, -1) {
			if !tallyWord().MatchString(w) {
				into.words[longNumber().ReplaceAllString(w, "")] = true
			}
		}
	}
	if failing.lines == 0 {
		failing = all
	}
	findings.Words, findings.Lines = slices.Sorted(maps.Keys(failing.words)), failing.lines
	return findings
}

// Judge compares a result with the baseline, and fills in its Tests and AsBefore.
func (b Baseline) Judge(result state.CheckResult, now Findings) state.CheckResult {
	was, ran := b[result.Command]
	if now.Tests != nil || was.Tests != nil {
		result.Tests = b.compare(was.Tests, now.Tests)
	}
	failedAlike := ran && !result.Passed() && result.NotStarted == "" && result.ServiceDown == "" && was.ExitCode == now.ExitCode && was.TimedOut == now.TimedOut
	switch {
	case !failedAlike:
	case result.Tests != nil && (result.Tests.Failed > 0 || was.Tests.anyFailed()):
		result.AsBefore = result.Tests.StillFailing.Any() && !result.Tests.Broken.Any()
	default:
		result.AsBefore = now.Lines <= was.Lines && (now.Lines > 0) == (was.Lines > 0) && !slices.ContainsFunc(now.Words, func(w string) bool {
			_, found := slices.BinarySearch(was.Words, w)
			return !found
		})
	}
	return result
}

func (t TestRun) anyFailed() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t)), func(o Outcome) bool { return o >= Failed })
}

// compare looks a test up under every command, as the operator may have changed the checks since the baseline.
func (b Baseline) compare(own, now TestRun) *state.Tests {
	var tests state.Tests
	var stillFailing, broken, missing []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		was := own[name]
		for _, other := range b {
			was = cmp.Or(was, other.Tests[name])
		}
		if was == 0 && len(b) > 0 {
			tests.Added++
		}
		switch is := now[name]; {
		case is == Skipped:
			tests.Skipped++
		case is == Passed && was >= Failed:
			tests.Passed, tests.Fixed = tests.Passed+1, tests.Fixed+1
		case is == Passed:
			tests.Passed++
		case was >= Failed:
			stillFailing = append(stillFailing, name)
		default:
			broken = append(broken, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if (own[name] == Passed || own[name] == Failed) && now[name] <= Skipped {
			missing = append(missing, name)
		}
	}
	tests.Failed = len(stillFailing) + len(broken)
	tests.StillFailing, tests.Broken, tests.Missing = state.NamesOf(stillFailing), state.NamesOf(broken), state.NamesOf(missing)
	return &tests
}

// Signature is the same for two failures that show the same.
func (f Findings) Signature() string {
	encoded, _ := json.Marshal(f) // It has nothing that does not encode.
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(encoded))
}
