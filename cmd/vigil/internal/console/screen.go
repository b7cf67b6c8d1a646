// Package console shows runs to people. Everything passes through a Screen,
// which makes text inert and uses colour and a live line only on a terminal.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/runtree/view"
)

var escapeCodes = map[view.Tone]string{view.Faint: "2", view.Strong: "1", view.Good: "32", view.Warning: "33", view.Bad: "31"}

// Screen is one output stream.
type Screen struct {
	out io.Writer
	// terminal is nil when the stream is not one that can be redrawn.
	terminal *os.File
	colour   bool
	// live is what is redrawn at the bottom, and liveAbove how many of its lines are above the cursor.
	live      string
	liveAbove int
	err       error
}

// NewScreen honours NO_COLOR and TERM=dumb.
func NewScreen(out io.Writer, env map[string]string) *Screen {
	screen := &Screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && env["TERM"] != "dumb" && enableEscapes(file) {
		screen.terminal, screen.colour = file, env["NO_COLOR"] == ""
	}
	return screen
}

// Say prints lines that stay.
func (s *Screen) Say(tone view.Tone, format string, args ...any) {
	s.say("", tone, fmt.Sprintf(format, args...))
}

// say hangs the text's lines beside the margin.
func (s *Screen) say(margin string, tone view.Tone, text string) {
	s.showLive("")
	text = strings.ReplaceAll(inert.Text(text), "\n", "\n"+strings.Repeat(" ", len(margin)))
	if _, err := fmt.Fprintln(s.out, s.paint(view.Faint, margin)+s.paint(tone, text)); err != nil {
		s.err = err
	}
}

// Err is why a line could not be written, if one could not.
func (s *Screen) Err() error { return s.err }

// showLive replaces the lines at the bottom of a terminal. Elsewhere it does nothing.
func (s *Screen) showLive(text string) {
	if s.terminal == nil || text == s.live {
		return
	}
	columns, rows, err := term.GetSize(int(s.terminal.Fd()))
	if err != nil || columns == 0 {
		columns, rows = 80, 24
	}
	// What has scrolled off the screen could not be erased, so the first lines are left out.
	lines := strings.Split(inert.Text(text), "\n")
	lines = lines[max(len(lines)-max(rows-1, 1), 0):]
	for i, line := range lines {
		lines[i] = s.paint(view.Strong, fit(line, columns-1))
	}
	fmt.Fprint(s.out, "\r\x1b[K"+strings.Repeat("\x1b[A\x1b[K", s.liveAbove)+strings.Join(lines, "\n"))
	s.live, s.liveAbove = text, len(lines)-1
}

func (s *Screen) paint(tone view.Tone, text string) string {
	if !s.colour || escapeCodes[tone] == "" || text == "" {
		return text
	}
	return "\x1b[" + escapeCodes[tone] + "m" + text + "\x1b[0m"
}

// fit cuts a line to a width, since one that wraps cannot be redrawn.
func fit(text string, columns int) string {
	for i, r := range text {
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns < 0 {
			return text[:i]
		}
	}
	return text
}
