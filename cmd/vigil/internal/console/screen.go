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
	live     string
	err      error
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

// showLive replaces the line at the bottom of a terminal. Elsewhere it does nothing.
func (s *Screen) showLive(text string) {
	if s.terminal == nil || text == s.live {
		return
	}
	s.live = text
	columns, _, err := term.GetSize(int(s.terminal.Fd()))
	if err != nil || columns == 0 {
		columns = 80
	}
	fmt.Fprint(s.out, "\r\x1b[K"+s.paint(view.Strong, fit(inert.Text(text), columns-1)))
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
