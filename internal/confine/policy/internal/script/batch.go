package script

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/text/match"
)

// batch reads cmd's language.
type batch struct {
	cursor
	r  *reader
	sc *scope
	// groups counts the open brackets. Outside one, a closing bracket is plain text.
	groups int
}

var (
	cmdVariable    = match.Regexp(`^(?:%%?~?([a-zA-Z])(?:$|[^\w%])|%([\w()]+)(:[^%]*)?%|!(\w+)!)`)
	cmdRedirection = match.Regexp(`^\d?(>>?|<)(&\d)?`)
	cmdRemark      = match.Regexp(`^(?i:rem(?:[ \t]|\b)|::)`)
	cmdIf          = match.Regexp(`^(?i)if\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+|(?:"[^"]*"|[^\s=]+)\s*(?:==|equ|neq|lss|leq|gtr|geq)\s*)(?:"[^"]*"|\S+)`)
	cmdElse        = match.Regexp(`^(?i)else\b`)
	cmdFor         = match.Regexp(`^(?i)for\s([^(]*)%([a-z])\s+in\s*\(([^)]*)\)\s*do\b`)
)

// cmdBuiltins may have their switches joined to them, as in rd/s.
const cmdBuiltins = "rd rmdir del erase cd chdir copy move cmd format shutdown"

func (b *batch) lines(input string) string {
	var out strings.Builder
	for b.skip(" \t\r\n&|"); b.rest != "" && b.r.spendWork(""); b.skip(" \t\r\n&|") {
		if b.take(")") {
			if b.groups > 0 {
				break
			}
			continue
		}
		text := b.command(input)
		for !strings.HasPrefix(b.rest, "||") && b.take("|") && b.r.spendWork("") {
			left := b.r.Commands
			pipesItself := len(left) > 0 && left[len(left)-1].Program == "%0"
			b.r.ForkBomb = b.r.ForkBomb || pipesItself
			text = b.command(text)
		}
		out.WriteString(text)
	}
	return out.String()
}

func (b *batch) command(input string) string {
	if b.r.depth >= maxDepth {
		b.rest = ""
	}
	return b.r.nested(func() string {
		b.skip(" \t@,;")
		if loop := b.match(cmdFor()); loop != nil {
			return b.loop(strings.ToLower(loop[1]), loop[2], loop[3], input)
		}
		switch {
		case b.match(cmdRemark()) != nil:
			b.skipLine()
			return ""
		case b.match(cmdIf()) != nil, b.match(cmdElse()) != nil:
			return b.command(input)
		case b.take("("):
			b.groups++
			out := b.lines(input)
			b.groups--
			b.skip(" \t")
			return out
		}
		return b.r.run(b.sc, splitSwitches(b.words()), Cmd, input)
	})
}

func (b *batch) loop(options, name, set, input string) string {
	if command, ok := strings.CutPrefix(strings.TrimSpace(set), "'"); ok {
		b.r.text(b.sc.child(), strings.TrimSuffix(command, "'"), Cmd, "")
		set = Unknown
	}
	// With /f the set names files to read, unless it is a quoted text.
	readsFiles := strings.Contains(options, "/f") && (strings.Contains(options, "usebackq") || !strings.HasPrefix(strings.TrimSpace(set), `"`))
	body := b.rest
	for _, item := range (&batch{cursor: cursor{set}, r: b.r, sc: b.sc}).words() {
		if readsFiles {
			b.r.redirect(b.sc, Cmd, item, "")
		}
		b.rest = body
		b.sc.set("%"+name, item)
		b.command(input)
	}
	return Unknown
}

func splitSwitches(words []string) []string {
	name, switches, joined := strings.Cut(argv.At(words, 0), "/")
	if joined && argv.In(programName(name), cmdBuiltins) {
		return slices.Concat([]string{name, "/" + switches}, words[1:])
	}
	return words
}

func (b *batch) ended() bool { return b.rest == "" || b.at("&|\r\n") || (b.groups > 0 && b.at(")")) }

func (b *batch) words() (words []string) {
	for b.skip(" \t"); !b.ended() && b.r.spendWork(""); b.skip(" \t") {
		redirection := b.match(cmdRedirection())
		switch {
		case redirection == nil:
			words = append(words, b.word())
		case redirection[2] != "":
		case redirection[1] == "<":
			b.r.redirect(b.sc, Cmd, b.word(), "")
		default:
			if target := b.word(); !strings.EqualFold(target, "nul") {
				b.r.redirect(b.sc, Cmd, "", target)
			}
		}
	}
	return words
}

func (b *batch) word() string {
	var word strings.Builder
	b.skip(" \t")
	for quoted := false; b.rest != "" && !b.at("\r\n") && (quoted || (!b.ended() && !b.at(" \t<>"))); {
		switch {
		case b.take(`"`):
			quoted = !quoted
		case !quoted && b.take("^"):
			if !b.take("\r\n") && !b.take("\n") {
				word.WriteString(b.next())
			}
		case b.at("%!"):
			word.WriteString(b.variable())
		default:
			word.WriteString(b.next())
		}
	}
	return word.String()
}

func (b *batch) variable() string {
	start := b.rest
	name := b.match(cmdVariable())
	switch {
	case name == nil:
		return b.next()
	case name[1] != "":
		b.rest = start[strings.Index(start, name[1])+1:]
		return b.r.value(b.sc, "%"+name[1])
	case name[3] == "":
		if value := b.r.windowsValue(b.sc, name[2]+name[4]); b.r.spendWork(value) {
			return value
		}
	}
	return Unknown
}
