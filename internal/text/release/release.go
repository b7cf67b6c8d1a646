// Package release reads and orders version numbers.
package release

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

const versionForm = `(\d+\.\d+(?:\.\d+)?(?:-[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?)`

// A line that gives the version is short. A longer one may be a launcher's
// notice, which names versions of its own.
var versionPatterns = []func() *regexp.Regexp{
	match.Regexp(`(?m)^(?:\S+ )?(?:version )?v?` + versionForm + `\S*(?: \(.*\))?\s*$`),
	match.Regexp(versionForm),
}

// Find picks the version out of what --version printed, or gives "".
func Find(output string) string {
	for _, pattern := range versionPatterns {
		if match := pattern().FindStringSubmatch(output); match != nil {
			return match[1]
		}
	}
	return ""
}

// Older orders versions as Semantic Versioning does: 1.0.0-rc.9, 1.0.0-rc.10, 1.0.0.
func Older(a, b string) bool {
	releaseA, preA, _ := strings.Cut(a, "-")
	releaseB, preB, _ := strings.Cut(b, "-")
	if order := slices.CompareFunc(threeNumbers(releaseA), threeNumbers(releaseB), compareFields); order != 0 {
		return order < 0
	}
	if preA == "" || preB == "" {
		return preA != ""
	}
	return slices.CompareFunc(strings.Split(preA, "."), strings.Split(preB, "."), compareFields) < 0
}

func threeNumbers(release string) []string { return strings.Split(release+".0.0", ".")[:3] }

// compareFields puts numbers before words.
func compareFields(a, b string) int {
	numberA, errA := strconv.ParseUint(a, 10, 64)
	numberB, errB := strconv.ParseUint(b, 10, 64)
	switch {
	case errA == nil && errB == nil:
		return cmp.Compare(numberA, numberB)
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}
	return strings.Compare(a, b)
}
