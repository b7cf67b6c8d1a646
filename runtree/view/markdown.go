package view

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/internal/text/match"
)

// Eight sections, a template and what fills it stay under the length that GitHub takes.
const maxSection = 6 << 10

var mention = match.Regexp(`(^|[^\w])@(\w)`)

// fenced sets text off so that a forge shows it as it is. Bots read the raw text for their names, so an @ before one is a wide one.
func fenced(text string, limit int) string {
	if text = mention().ReplaceAllString(inert.Text(text), "$1\uff20$2"); len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "\n[shortened]"
	}
	return "```text\n" + strings.ReplaceAll(text, "```", "'''") + "\n```\n"
}

func section(title string, lines ...string) string {
	if text := strings.Join(lines, "\n"); text != "" {
		return "\n## " + title + "\n\n" + fenced(text, maxSection)
	}
	return ""
}

var longLine = match.Regexp(`(.{1,88}|\S+)(?: +|$)`)

// wrapped breaks prose into lines, which a forge does not do inside a fence.
func wrapped(text string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		lines = append(lines, strings.TrimSuffix(longLine().ReplaceAllString(line, "$1\n"), "\n"))
	}
	return strings.Join(lines, "\n")
}

// templatePart matches what a template hides, and its headings. Those are marked with #, or are a line in bold.
var templatePart = match.Regexp("(?ms)<!--.*?-->|^```.*?^```|^(?:#{1,6} +([^\n]+)|\\*\\*([^\n*]+)\\*\\*:? *)$")

// filled puts an audit's text for each heading of a template at the end of that part. The template's own text and boxes stay, for a person.
func filled(template string, audit *state.Audited) string {
	plain := func(heading string) string { return strings.ToLower(strings.Trim(heading, "#*: ")) }
	var sections []state.Section
	if audit != nil {
		sections = audit.Description
	}
	var out strings.Builder
	heading, from, room := "", 0, maxSection
	closePart := func(to int) {
		out.WriteString(strings.TrimSpace(template[from:to]) + "\n\n")
		if i := slices.IndexFunc(sections, func(s state.Section) bool { return heading != "" && plain(s.Heading) == heading && s.Text != "" }); i >= 0 && room > 0 {
			text := fenced(wrapped(sections[i].Text), room)
			out.WriteString(text + "\n")
			room -= len(text)
		}
	}
	for _, at := range templatePart().FindAllStringSubmatchIndex(template, -1) {
		if max(at[2], at[4]) >= 0 {
			closePart(at[0])
			heading, from = plain(template[at[0]:at[1]]), at[0]
		}
	}
	closePart(len(template))
	return strings.TrimSpace(out.String()) + "\n"
}

// Unfenced lists the lines of a description that a forge reads as Markdown.
func Unfenced(body string) (lines []string) {
	inside := false
	for line := range strings.SplitSeq(body, "\n") {
		if strings.HasPrefix(line, "```") {
			inside = !inside || strings.TrimSpace(line) != "```"
		} else if !inside {
			lines = append(lines, line)
		}
	}
	return lines
}
