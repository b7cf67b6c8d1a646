package runner

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

var (
	small   = shrinkLimits{whole: 96, head: 8, tail: 24, line: 400}
	gapMark = regexp.MustCompile(`[\n ]\[\.\.\. (\d+) bytes left out \.\.\.\][\n ]`)
)

func shrunk(b shrinkLimits, text []byte, chunk int) ([]byte, bool) {
	s := shrinker{shrinkLimits: b}
	for piece := range slices.Chunk(text, chunk) {
		s.add(piece)
	}
	return s.finish()
}

func wantHeadAndTail(t *testing.T, got, whole string) {
	t.Helper()
	parts := gapMark.Split(got, -1)
	if got != whole && (len(parts) != 2 || parts[0] == "" || parts[1] == "" ||
		!strings.HasPrefix(whole, parts[0]) || !strings.HasSuffix(whole, parts[1])) {
		t.Fatalf("%.300q is not the head and tail of %.300q", got, whole)
	}
}

func FuzzShrinker(f *testing.F) {
	for _, piece := range []string{`a`, `é世😀`, `\"\\`, `\ud83d\ude00`, `x\u00e9\n`, `\ud83d`, `","`, `"`, "\xff\x80", `\`} {
		f.Add(piece, uint8(9), uint8(0))
		f.Add(piece, uint8(200), uint8(6))
	}
	f.Fuzz(func(t *testing.T, piece string, times, chunk uint8) {
		body := strings.Repeat(piece, int(times))
		text := []byte(`["` + body + `","short","` + body + `"]`)
		got, kept := shrunk(small, text, int(chunk)+1)
		if atOnce, keptAtOnce := shrunk(small, text, len(text)); kept != keptAtOnce || kept && !bytes.Equal(got, atOnce) {
			t.Fatalf("in pieces %q, at once %q", got, atOnce)
		}
		var before, after []string
		if json.Unmarshal(text, &before) != nil || gapMark.MatchString(strings.Join(before, "")) {
			return
		}
		if !kept {
			if len(before) == 3 && !strings.Contains(piece, `"`) {
				t.Fatal("dropped a line of two long strings")
			}
			return
		}
		if err := json.Unmarshal(got, &after); err != nil || len(after) != len(before) {
			t.Fatalf("%q: %v", got, err)
		}
		for i := range before {
			wantHeadAndTail(t, after[i], before[i])
		}
	})
}

func TestStringsStayWholeUpToTheBound(t *testing.T) {
	for _, extra := range []int{0, 1} {
		body := strings.Repeat("x", 2<<20+extra)
		text := []byte(`{"a":"` + body + `","b":"` + body + `"}`)
		got, kept := shrunk(streamLimits, text, 50_000)
		if !kept || !json.Valid(got) || bytes.Equal(got, text) != (extra == 0) {
			t.Errorf("%d over: %d bytes became %d", extra, len(text), len(got))
		}
	}
}

func TestSplitter(t *testing.T) {
	var lines []string
	s := newSplitter(func(line []byte) { lines = append(lines, string(line)) })
	s.current.shrinkLimits = small
	plain := `[INFO] "` + strings.Repeat("世", 999) + " the end"
	numbers := "[" + strings.Repeat("1,", 999) + "1]"
	for piece := range slices.Chunk([]byte("one\r\n\n"+plain+"\n"+numbers+"\nlast"), 7) {
		s.write(piece)
	}
	s.flush()
	s.flush()
	if len(lines) != 4 || lines[0] != "one" || lines[1] != "" || lines[3] != "last" || !utf8.ValidString(lines[2]) {
		t.Fatalf("got %q", lines)
	}
	wantHeadAndTail(t, lines[2], plain)
	mark := gapMark.FindStringSubmatch(lines[2])
	if n, _ := strconv.Atoi(mark[1]); n+len(lines[2])-len(mark[0]) != len(plain) {
		t.Errorf("%q does not account for %d bytes", lines[2], len(plain))
	}
}
