// Package script lists the simple commands that a shell would run for a text.
// It runs nothing and reads no file, and its work is bounded for any input.
package script

import (
	"errors"
	"fmt"
	"strings"
)

// Unknown stands in a word for whatever only running the text would tell.
const Unknown = "\uE000"

// Everything ends a path that stands for all that lies below a directory.
const Everything = "/**"

// Dialect is a shell's language.
type Dialect string

// The dialects.
const (
	Posix      Dialect = "posix"
	PowerShell Dialect = "powershell"
	Cmd        Dialect = "cmd"
)

// Command is one simple command, or else one redirection.
type Command struct {
	Dialect Dialect
	// Name is the program in lower case, without directory or extension, and with PowerShell's aliases resolved.
	Name string
	// Program is as written. Args follow it, with globs left unexpanded.
	Program   string
	Args      []string
	Dir, Home string
	Input     string
	// Wraps is set when Args hold a command, which is a Command of its own.
	Wraps bool
	// Source and Target are a redirection's file.
	Source, Target string
}

// Script is what a text would do. With an Err, it is what could be read all the same.
type Script struct {
	Commands []Command
	ForkBomb bool
	Err      error
}

// Start is the state that a shell starts in.
type Start struct {
	Dir, Workspace, Home string
	Env                  map[string]string
}

// The errors of a Script, besides those of syntax.
var (
	ErrTooComplex = errors.New("it is too long or too deeply nested")
	ErrParser     = errors.New("the parser failed")
)

const (
	maxText  = 512 << 10
	maxDepth = 120
	// maxWork bounds the steps and words of a whole script, and bytesPerStep weighs text against them.
	maxWork      = 40_000
	bytesPerStep = 128
)

type reader struct {
	Script
	start       Start
	depth, work int
	// files holds what the script itself has written, in case it goes on to run it.
	files map[string]string
	// deferred holds traps and functions, to be read once the script has set its variables.
	deferred []func()
	// branches and forks count the enclosing conditions, and the enclosing pipes and background jobs.
	branches, forks int
}

// Read lists what text would do.
func Read(text string, dialect Dialect, start Start) (s Script) {
	r := &reader{start: start, files: map[string]string{}}
	defer func() {
		if failure := recover(); failure != nil {
			r.Err = fmt.Errorf("%w: %v", ErrParser, failure)
		}
		s = r.Script
	}()
	r.text(&scope{dir: start.Dir, oldDir: Unknown, args: []string{Unknown, Unknown}}, text, dialect, "")
	for i := 0; i < len(r.deferred); i++ {
		r.deferred[i]()
	}
	return r.Script
}

// text reads a script, and returns what it would print.
func (r *reader) text(sc *scope, text string, dialect Dialect, input string) string {
	if len(text) > maxText {
		r.fail(ErrTooComplex)
		return Unknown
	}
	if !r.spendWork(text) {
		return Unknown
	}
	// Shells drop a NUL from their input, where a parser might stop at it.
	text = strings.ReplaceAll(text, "\x00", "")
	switch dialect {
	case PowerShell:
		return (&powerShell{cursor: cursor{rest: typography.Replace(text)}, r: r, sc: sc}).statements(0)
	case Cmd:
		return (&batch{cursor: cursor{rest: text}, r: r, sc: sc}).lines(input)
	default:
		return r.posix(sc, text, input)
	}
}

func (r *reader) fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

// spendWork accounts for one step that handles text, and reports whether reading may go on.
func (r *reader) spendWork(text string) bool {
	r.work += 1 + len(text)/bytesPerStep
	if r.work > maxWork {
		r.fail(ErrTooComplex)
	}
	return r.work <= maxWork
}

// nested reads one level deeper, if the limits allow.
func (r *reader) nested(read func() string) string {
	if r.depth >= maxDepth {
		// Reading goes on, since a denial may follow, but not for many such dead ends.
		r.work += maxWork / 20
		r.fail(ErrTooComplex)
		return Unknown
	}
	if !r.spendWork("") {
		return Unknown
	}
	r.depth++
	defer func() { r.depth-- }()
	if out := read(); r.spendWork(out) {
		return out
	}
	return Unknown
}

func (r *reader) redirect(sc *scope, dialect Dialect, source, target string) {
	r.spendWork(sc.dir)
	r.Commands = append(r.Commands, Command{Dialect: dialect, Dir: sc.dir, Source: source, Target: target})
}
