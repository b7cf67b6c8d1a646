package metric

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestTheLastNumberIsRead(t *testing.T) {
	for output, want := range map[string]string{
		"42":                                        "42 ",
		"run 1 of 3\ntook 1.5s\r\n\n":               "1.5 s",
		"score: -0.25e2 points":                     "-25 ",
		"12,345.5 ms":                               "12345.5 ms",
		"7 on x86_64, for p95 and v1.2.3":           "7 ",
		"BenchmarkSort-8":                           "8 ",
		"\x1b[32m.5\x1b[0m":                         "0.5 ",
		"real\t1m2.500s":                            "62.5 s",
		"coverage: 81.3% of statements.":            "81.3 ",
		"real\t0m0.2s\nuser\t0m0.1s\nsys\t0m0.0s\n": "0.2 s",
		"1:01.50 elapsed":                           "61.5 s",
		"−1_000 on 2026-12-31":                      "-1000 ",
		"3 errors":                                  "3 ",
		"all done":                                  "printed no number",
		"3 runs, mean NaN":                          "printed NaN, which is no number",
		"1,5 s":                                     "printed 1,5, which could be one number or two (a decimal point is a dot)",
		"1e999":                                     "printed 1e999, which is too large",
	} {
		reading, err := Read(output)
		got := fmt.Sprint(reading.Value, " ", reading.Unit)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", output, got, want)
		}
	}
}

func TestAChangeOfUnitIsNoChangeOfNumber(t *testing.T) {
	if got, err := (Reading{Value: 900, Unit: "ms"}).In("s"); got != 0.9 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := (Reading{Value: 900, Unit: "MB"}).In("s"); err == nil {
		t.Errorf("got %v", got)
	}
}

// keptShare plays runs of five trials as a worker would. Pace is the machine's in each round, and factor what each step does to the number.
func keptShare(noise func(*rand.Rand) float64, factor float64, pace func(round int) float64) float64 {
	const runs, trials = 120, 5
	kept := 0
	for seed := range uint64(runs) {
		random, level := rand.New(rand.NewPCG(seed, 2)), 100.0
		s := Sampler{Run: func() (float64, error) { return level * (1 + noise(random)), nil }}
		reference, _ := s.Reference(nil)
		for round := range trials {
			if round > 0 {
				reference, _ = s.Reference(reference)
			}
			// The machine changes its pace while the executor works.
			level = 100 * pace(round) * factor
			first, _ := s.Trial(reference)
			if level /= factor; s.Compare(first, reference) != state.Better {
				continue
			}
			accepted, _ := s.Reference(nil)
			level *= factor
			second, _ := s.Reference(nil)
			if level /= factor; s.Confirm(first, accepted, second) == state.Better {
				kept++
			}
		}
	}
	return float64(kept) / (runs * trials)
}

func TestNoiseIsSeldomKeptAndATenthIs(t *testing.T) {
	steady := func(int) float64 { return 1 }
	for name, noise := range map[string]func(*rand.Rand) float64{
		"none":         func(*rand.Rand) float64 { return 0 },
		"normal, 5%":   func(r *rand.Rand) float64 { return 0.05 * r.NormFloat64() },
		"uniform, 8%":  func(r *rand.Rand) float64 { return 0.16 * (r.Float64() - 0.5) },
		"a coarse one": func(r *rand.Rand) float64 { return 0.03 * float64(r.IntN(2)) },
		"with spikes":  func(r *rand.Rand) float64 { return 0.02*r.NormFloat64() + float64(r.IntN(20)/19) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			idle, gaining := keptShare(noise, 1, steady), keptShare(noise, 0.9, steady)
			drifting := keptShare(noise, 1, func(round int) float64 { return map[bool]float64{true: 0.7, false: 1}[round > 1] })
			t.Logf("kept: %.1f%% of no change, %.1f%% of that on a machine that speeds up, %.1f%% of a 10%% gain", 100*idle, 100*drifting, 100*gaining)
			if idle >= 0.05 || drifting >= 0.05 || gaining < 0.95 {
				t.Fail()
			}
		})
	}
}
