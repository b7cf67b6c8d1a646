package script

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/text/match"
)

// powerShell reads as much of the language as finding its commands takes. Every
// block counts as run, so that if, try and function need no grammar of their own.
type powerShell struct {
	cursor
	r  *reader
	sc *scope
	// inTable is set directly inside @{ }. Elsewhere "name =x" runs name.
	inTable bool
}

var (
	// typography holds the characters that PowerShell takes for plain ones.
	typography = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "\u00a0", " ")

	psAssignment  = match.Regexp(`^(?:\[[\w.\[\]]+\])?(?:\$(?:\w+:)?(\w+)(?:\s*\+?=|\s+(?i:in)\s)|\w+=)`)
	psKey         = match.Regexp(`^\w+\s*=`)
	psVariable    = match.Regexp(`^\$(?:\{(?:\w+:)?([^}]*)\}|(?:\w+:)?(\w+))`)
	psMember      = match.Regexp(`^\.(\w+)`)
	psPathPrefix  = match.Regexp(`^(?i)(-\w+:)?(?:(?:microsoft\.powershell\.core\\)?filesystem::)?`)
	psRedirection = match.Regexp(`^[\d*]?>>?(&\d)?`)

	errUnclosed = errors.New("a quote or bracket has no partner")
)

// statements reads up to the closing bracket, or to the end if that is zero.
func (p *powerShell) statements(closing byte) string {
	var out []string
	for p.r.spendWork("") {
		p.space()
		switch {
		case p.rest == "":
			if closing != 0 {
				p.r.fail(errUnclosed)
			}
			return strings.Join(out, "\n")
		case p.at(")}"):
			if p.next()[0] == closing {
				return strings.Join(out, "\n")
			}
			p.r.fail(errUnclosed)
		case p.at(";\r\n"):
			p.skip(";\r\n")
		case p.take("&&"), p.take("||"):
		default:
			out = append(out, p.statement())
		}
	}
	return Unknown
}

func (p *powerShell) space() {
	for {
		p.skip(" \t,")
		switch {
		case p.take("`\r\n"), p.take("`\n"):
		case p.take("<#"):
			_, p.rest, _ = strings.Cut(p.rest, "#>")
		case p.at("#"):
			p.skipLine()
		default:
			return
		}
	}
}

func (p *powerShell) statement() string {
	if p.inTable {
		p.match(psKey())
	}
	assigned := p.match(psAssignment())
	out := p.command("")
	for !strings.HasPrefix(p.rest, "||") && p.take("|") && p.r.spendWork("") {
		p.skip(" \t\r\n")
		p.sc.set("_", out)
		out = p.command(out)
	}
	if assigned != nil {
		p.sc.set(strings.ToLower(assigned[1]), out)
		return ""
	}
	return out
}

// command reads one stage of a pipeline: a command, or an expression.
func (p *powerShell) command(input string) string {
	p.space()
	called := (!strings.HasPrefix(p.rest, "&&") && p.take("&")) || p.take(". ")
	isExpression := !called && p.at(`'"$@([{`)
	var words []string
	for p.space(); p.rest != "" && !p.at(";\r\n|&)}") && p.r.spendWork(""); p.space() {
		if redirection := p.match(psRedirection()); redirection != nil {
			p.space()
			if redirection[1] == "" {
				p.r.redirect(p.sc, PowerShell, "", p.word(false))
			}
			continue
		}
		isBlock := p.at("{")
		word := p.word(isExpression)
		switch {
		case isBlock:
			words = append(words, Unknown)
		case isExpression, strings.Contains(word, " "):
			words = append(words, word)
		default:
			// The lines of a value are the items of a list.
			words = append(words, strings.Split(word, "\n")...)
		}
	}
	if isExpression {
		return strings.ReplaceAll(strings.Join(words, "\n"), "\n+\n", "")
	}
	if strings.EqualFold(argv.At(words, 0), "return") {
		words = words[1:]
	}
	return p.r.run(p.sc, words, PowerShell, input)
}

func (p *powerShell) word(inExpression bool) string {
	if inExpression && p.take("+") {
		return "+"
	}
	var word strings.Builder
	for first := true; p.rest != "" && !p.at(" \t\r\n,;|&)}>"); first = false {
		// A bracket ends a bare word, as in if($x){...}.
		if (!first && p.at("({")) || (inExpression && p.at("+")) {
			break
		}
		isBlock := p.at("{")
		word.WriteString(p.piece(inExpression))
		if isBlock {
			break
		}
	}
	// A path may be joined to its parameter, and may name its provider.
	text := word.String()
	prefix := psPathPrefix().FindStringSubmatch(text)
	return prefix[1] + p.r.underHome(text[len(prefix[0]):])
}

func (p *powerShell) piece(inExpression bool) string {
	switch {
	case inExpression && p.at("["):
		return p.typed()
	case p.take("`"):
		return p.next()
	case p.take("@'"):
		text, rest, closed := strings.Cut(p.rest, "\n'@")
		p.rest = rest
		if !closed {
			p.r.fail(errUnclosed)
		}
		return text
	case p.take(`@"`):
		return p.quoted("\n\"@", true)
	case p.take("'"):
		return p.quoted("'", false)
	case p.take(`"`):
		return p.quoted(`"`, true)
	case p.take("$("), p.take("@("), p.take("("):
		return p.members(p.group(')', false))
	case p.take("@{"):
		p.group('}', true)
		return Unknown
	case p.take("{"):
		p.group('}', false)
		return Unknown
	case p.at("$"):
		return p.members(p.variable())
	}
	return p.next()
}

func (p *powerShell) group(closing byte, isTable bool) string {
	defer func(outer bool) { p.inTable = outer }(p.inTable)
	p.inTable = isTable
	if p.r.depth >= maxDepth {
		p.rest = ""
	}
	return p.r.nested(func() string { return p.statements(closing) })
}

func (p *powerShell) variable() string {
	name := p.match(psVariable())
	if name == nil {
		return p.next()
	}
	if value := p.r.windowsValue(p.sc, strings.Replace(cmp.Or(name[1], name[2]), "PSItem", "_", 1)); p.r.spendWork(value) {
		return value
	}
	return Unknown
}

// members reads the properties and methods that follow a value.
func (p *powerShell) members(value string) string {
	for member := p.match(psMember()); member != nil; member = p.match(psMember()) {
		switch name := strings.ToLower(member[1]); {
		case name == "delete":
			p.r.run(p.sc, []string{"Remove-WmiObject"}, PowerShell, value)
		case !argv.In(name, "fullname path") && !strings.HasPrefix(name, "currentuser") && !strings.HasPrefix(name, "allusers"):
			p.fileMethod(name)
			value = Unknown
		}
	}
	return value
}

func (p *powerShell) quoted(closing string, expands bool) string {
	var text strings.Builder
	for p.rest != "" {
		switch {
		case len(closing) == 1 && p.take(closing+closing):
			text.WriteString(closing)
		case p.take(closing):
			return text.String()
		case expands && p.take("`n"):
			text.WriteString("\n")
		case expands && p.take("`"):
			text.WriteString(p.next())
		case expands && p.take("$("):
			text.WriteString(p.group(')', false))
		case expands && p.at("$"):
			text.WriteString(p.variable())
		default:
			text.WriteString(p.next())
		}
	}
	p.r.fail(errUnclosed)
	return text.String()
}
