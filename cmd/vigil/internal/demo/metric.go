package demo

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/sys/shell"
)

// BenchmarkCommand is the command of vigil's own binary that calls Benchmark.
const BenchmarkCommand = "_demo-benchmark"

const tuning, heading = "tuning.conf", "# How the service is tuned.\n"

// Benchmark stands for a timing of the demo's service. It prints a number that follows from the tuning, with 3% of noise.
func Benchmark(out io.Writer) error {
	text, err := os.ReadFile(tuning)
	took := 200.0
	for setting, factor := range map[string]float64{"cache = on": 0.8, "batch = 64": 0.9, "compression = max": 1.15} {
		if strings.Contains(string(text), setting) {
			took *= factor
		}
	}
	if err == nil {
		_, err = fmt.Fprintf(out, "one request takes %.1f ms\n", took*(0.97+0.06*rand.Float64())) //nolint:gosec // It is only noise.
	}
	return err
}

// Chase is the demo of a number to improve. Self is vigil's own program.
func Chase(self string) Show {
	command := shell.PosixWords([]string{self, BenchmarkCommand})
	if runtime.GOOS == "windows" {
		command = `"` + self + `" ` + BenchmarkCommand
	}
	return Show{
		Task:     "Make a request to the service faster.",
		Preface:  "The number comes from a simulated benchmark, with noise. Watch which trials are kept, and that the others cost no audit.",
		Epilogue: "Two trials gained beyond the noise and were kept. vigil undid the other two by itself.",
		Example:  `vigil run --check "make test" --minimize "./bench.sh" "make it faster"`,
		files:    map[string]string{tuning: heading + "cache = off\nbatch = 1\n"},
		settings: fmt.Sprintf("minimize = %q\ntarget = 152\n", command),
		script:   chaseScript(),
	}
}

func chaseScript() (script fakecli.Script) {
	for i, trial := range [][2]string{
		{"Turn the cache on.", "cache = on\nbatch = 1\n"},
		{"Compress the replies.", "cache = on\nbatch = 1\ncompression = max\n"},
		{"Use more threads.", "cache = on\nbatch = 1\nthreads = 8\n"},
		{"Send the queries in batches.", "cache = on\nbatch = 64\n"},
	} {
		plan := fmt.Sprintf(`{"requirements": [{"id": "R1", "text": "The service is tuned only through its settings"}], "next": "execute", "task": %q}`, trial[0])
		edit := fakecli.Step{Pause: pause, Write: &fakecli.File{Path: tuning, Content: heading + trial[1]}}
		script.Rules = append(script.Rules,
			fakecli.Rule{Role: "manager", Round: i + 1, Answer: plan},
			fakecli.Rule{Role: "executor", Round: i + 1, Steps: []fakecli.Step{edit}, Answer: "It should be faster now."})
	}
	script.Rules = append(script.Rules, fakecli.Rule{Role: "auditor", Steps: []fakecli.Step{{Pause: pause, Read: tuning}}, Answer: `{
		"step": "pass", "integrity": "clean", "contract": "aligned", "summary": "Only a setting changed, and the benchmark is as it was.",
		"requirements": [{"id": "R1", "status": "met", "evidence": "tuning.conf is the only changed file"}],
		"reply": "Requests are faster: the cache is on, and queries go in batches of 64."}`})
	return script
}
