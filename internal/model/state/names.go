package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
)

const maxNames = 20

// Names is the first few of a list of files or tests, and the length of all of it.
type Names struct {
	First []string `json:"first,omitempty"`
	Count int      `json:"count,omitempty"`
}

// NamesOf shortens a list.
func NamesOf(all []string) Names {
	if len(all) == 0 {
		return Names{}
	}
	first := slices.Clone(all[:min(len(all), maxNames)])
	for i, name := range first {
		first[i] = strings.ToValidUTF8(name, "\ufffd") // As the journal would.
	}
	return Names{First: first, Count: len(all)}
}

// with joins two lists. Names beyond the first few of each cannot be compared, so only the longer rest is counted.
func (n Names) with(other Names) Names {
	joined := NamesOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.First, other.First)))))
	joined.Count += max(n.Count-len(n.First), other.Count-len(other.First))
	return joined
}

// Any reports a list that is not empty.
func (n Names) Any() bool { return n.Count > 0 }

// String is the names on one line.
func (n Names) String() string {
	var names []string
	for _, name := range n.First {
		names = append(names, clip.Line(name, 200))
	}
	if more := n.Count - len(n.First); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
