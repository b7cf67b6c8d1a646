package checks

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

// The reports and the output in testdata are from pytest 7, vitest 3, gotestsum 1.13, Surefire 2.22 and cargo-nextest, each on a
// small project with a test that passes, one that fails and one that is skipped. Only paths and Java's properties are edited.
func TestTheReportsOfRealTools(t *testing.T) {
	for tool, want := range map[string]TestRun{
		"pytest":  {"test_sum test_passes": Passed, "test_sum test_fails": Failed, "test_sum test_skipped": Skipped, "pytest test_broken": Unloadable},
		"vitest":  {"sum.test.js passes": Passed, "sum.test.js fails": Failed, "sum.test.js skipped": Skipped, "broken.test.js broken.test.js": Unloadable},
		"go":      {"sum TestPasses": Passed, "sum TestFails": Failed, "sum TestSkipped": Skipped, "sum/broken TestMain": Unloadable},
		"maven":   {"SumTest passes": Passed, "SumTest fails": Failed, "SumTest skipped": Skipped},
		"nextest": {"sum passes": Passed, "sum fails": Failed},
	} {
		dir, err := filepath.Abs(".")
		found := FindReports(dir, []string{"**/" + tool + ".xml"})
		got, readErr := found.ReadSince(nil)
		if err != nil || readErr != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", tool, got, readErr)
		}
		if stale, _ := found.ReadSince(found); stale != nil {
			t.Errorf("%s: a report that was there before is read", tool)
		}
	}
}

func TestAReportThatCannotBeReadSaysSo(t *testing.T) {
	for _, text := range []string{"", "PASS", "<html/>", `<testsuite><testcase name="a">`} {
		if err := (TestRun{}).readJUnit(strings.NewReader(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func FuzzJUnit(f *testing.F) {
	f.Add(`<testsuites><testsuite name="s"><testcase name="a"><failure/></testcase></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, text string) {
		tests := TestRun{}
		_ = tests.readJUnit(strings.NewReader(text))
		if len(tests) > strings.Count(text, "testcase") && !strings.ContainsRune(text, 0) {
			t.Errorf("%d tests", len(tests))
		}
	})
}

func TestTestsAreComparedWithTheBaseline(t *testing.T) {
	failed := state.CheckResult{Command: "test", ExitCode: 1}
	baseline := Baseline{"test": {ExitCode: 1, Tests: TestRun{"old": Failed, "bug": Failed, "hidden bug": Failed, "file": Unloadable, "good": Passed, "gone": Passed, "idle": Skipped}}}
	now := Findings{ExitCode: 1, Tests: TestRun{"old": Failed, "bug": Passed, "hidden bug": Skipped, "good": Passed, "new": Passed}}
	got := baseline.Judge(failed, now)
	want := state.Tests{Passed: 3, Failed: 1, Skipped: 1, Fixed: 1, Added: 1, StillFailing: state.NamesOf([]string{"old"}), Missing: state.NamesOf([]string{"gone", "hidden bug"})}
	if !got.AsBefore || !reflect.DeepEqual(*got.Tests, want) {
		t.Errorf("got %+v, %+v", got, got.Tests)
	}
	for name, other := range map[string]Findings{
		"a good test fails": {ExitCode: 1, Tests: TestRun{"old": Failed, "good": Failed}},
		"a new test fails":  {ExitCode: 1, Tests: TestRun{"old": Failed, "new": Failed}},
		"no test fails":     {ExitCode: 1, Tests: TestRun{"good": Passed}},
		"it crashes":        {ExitCode: 2, Tests: TestRun{"old": Failed}},
		"it has no report":  {ExitCode: 1},
	} {
		if baseline.Judge(failed, other).AsBefore {
			t.Errorf("%s, which is taken for the old failure", name)
		}
	}
}

func TestWithoutAReportAFailureIsKnownByItsWords(t *testing.T) {
	failed := state.CheckResult{Command: "test", ExitCode: 1}
	for _, tool := range []string{"pytest", "vitest", "go", "maven", "nextest"} {
		output, err := os.ReadFile("testdata/" + tool + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		baseline := Baseline{"test": Describe(failed, bytes.NewReader(output), nil)}
		for text, want := range map[string]bool{
			regexp.MustCompile(`\b\d+\.\d+`).ReplaceAllString(string(output), "77.1") + "\n ✓ handles an error\nok  \tother\n": true,
			strings.NewReplacer("fails", "other", "Fails", "Other").Replace(string(output)):                                    false,
			string(output) + "\nFAIL another\n": false,
			"":                                  false,
		} {
			if got := baseline.Judge(failed, Describe(failed, strings.NewReader(text), nil)).AsBefore; got != want {
				t.Errorf("%s: as before is %v for:\n%s", tool, got, text)
			}
		}
	}
}
