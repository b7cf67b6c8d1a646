package metric

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// token is a word, which may have digits in it, or a number with what follows it.
var token = match.Regexp(`(\d+m\d+(?:\.\d+)?s\b)|(\d+(?::\d\d){1,2}(?:\.\d+)?)|\d{4}-\d\d-\d\d|\d+(?:\.\d+){2,}|[\pL_][\pL\d_]*(?:\.\d+)*-?|([-+]?(?:\d+(?:[,_]\d+)*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)(?: ?([\pLµ]+))?`)

var (
	colour    = match.Regexp(`\x1b\[[\d;]*[a-zA-Z]`)
	thousands = match.Regexp(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.|$)`)
	// A shell's time ends with these, after the time that passed.
	processorTimes = match.Regexp(`(?m)^(real\s.*)\nuser\s.*\nsys\s.*$`)
	notFinite      = match.Regexp(`(?i)^(nan|inf|infinity)$`)
)

// units are those between which tools switch as a number grows or shrinks.
var units = []map[string]float64{
	{"ns": 1, "µs": 1e3, "μs": 1e3, "us": 1e3, "ms": 1e6, "s": 1e9, "sec": 1e9, "seconds": 1e9, "min": 60e9},
	{"B": 1, "bytes": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30},
}

// ErrNoNumber is output that has none.
var ErrNoNumber = errors.New("printed no number")

// Reading is the last number in some output.
type Reading struct {
	Value float64
	// Unit is empty unless one of time or size follows it. Line is where it stood.
	Unit, Line string
}

// Read finds the last number. Digits in a name, as in p95, are none.
func Read(output string) (Reading, error) {
	output = processorTimes().ReplaceAllString(strings.ReplaceAll(colour().ReplaceAllString(output, ""), "−", "-"), "$1")
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		for _, found := range slices.Backward(token().FindAllStringSubmatch(line, -1)) {
			reading, number := Reading{Line: clip.Line(line, 200)}, found[3]
			switch {
			case notFinite().MatchString(found[0]):
				return reading, fmt.Errorf("printed %s, which is no number", found[0])
			case found[1] != "":
				// This is how a shell's time writes it.
				took, err := time.ParseDuration(found[0])
				reading.Value, reading.Unit = took.Seconds(), "s"
				return reading, err
			case found[2] != "":
				for part := range strings.SplitSeq(found[2], ":") {
					count, _ := strconv.ParseFloat(part, 64) // It is digits.
					reading.Value, reading.Unit = min(60*reading.Value+count, largest), "s"
				}
				return reading, nil
			case number == "":
				continue
			case strings.Contains(number, ",") && !thousands().MatchString(number):
				return reading, fmt.Errorf("printed %s, which could be one number or two (a decimal point is a dot)", number)
			}
			if slices.ContainsFunc(units, func(kind map[string]float64) bool { return kind[found[4]] > 0 }) {
				reading.Unit = found[4]
			}
			var err error
			if reading.Value, err = strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(number), 64); err != nil || math.Abs(reading.Value) > largest {
				return Reading{}, fmt.Errorf("printed %s, which is too large", clip.Line(number, 40))
			}
			return reading, nil
		}
	}
	return Reading{}, ErrNoNumber
}

// largest leaves room for sums and for a change of unit.
const largest = 1e200

// In gives the number in another reading's unit.
func (r Reading) In(unit string) (float64, error) {
	if r.Unit == unit {
		return r.Value, nil
	}
	for _, kind := range units {
		if kind[unit] > 0 && kind[r.Unit] > 0 {
			return r.Value * kind[r.Unit] / kind[unit], nil
		}
	}
	return 0, fmt.Errorf("printed %q, whose unit is not that of its first number (%s)", r.Line, cmp.Or(unit, "none"))
}
