package forge

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

var trouble = match.Regexp(`(?i)\b(errors?|fail(s|ed|ures?)?|panic|fatal|exception|traceback|assert\w*|not ok)\b|[✗✕✘●]`)

// excerpt keeps a log's start, which has the command, the lines around each sign of trouble, and its end.
func excerpt(log string, limit int) string {
	if len(log) <= limit {
		return log
	}
	const gap, longestLine, before, after = "[...]\n", 500, 2, 6
	lines := strings.Split(log, "\n")
	kept, room := make([]bool, len(lines)), limit-len(gap)
	// keep takes lines in turn, until it has used its share of the room.
	keep := func(share int, order func(yield func(int) bool)) {
		floor := room - share
		for i := range order {
			if i < 0 || i >= len(lines) || kept[i] {
				continue
			}
			lines[i] = clip.Middle(lines[i], longestLine)
			cost := len(lines[i]) + 1
			if (i == 0 || !kept[i-1]) && (i == len(lines)-1 || !kept[i+1]) {
				cost += len(gap)
			}
			if room-cost < floor {
				return
			}
			kept[i], room = true, room-cost
		}
	}
	var forward, troubled []int
	for i, line := range lines {
		if forward = append(forward, i); trouble().MatchString(line) {
			for near := i - before; near <= i+after; near++ {
				troubled = append(troubled, near)
			}
		}
	}
	keep(room/10, slices.Values(forward))
	keep(room*2/3, slices.Values(troubled))
	slices.Reverse(forward)
	keep(room, slices.Values(forward))
	var out strings.Builder
	for i, line := range lines {
		if kept[i] {
			out.WriteString(line + "\n")
		} else if i == 0 || kept[i-1] {
			out.WriteString(gap)
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}
