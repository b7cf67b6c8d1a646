package report

import (
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/inert"
)

const (
	markdownLines = 50
	markdownSize  = 2000
	blockSize     = 16 << 10
)

// Markdown sets all text that is not vigil's own as code. Escaping would not do:
// code hosts find links, mentions and issue numbers in text after it is unescaped.
func (r Report) Markdown() string {
	parts := []string{"## Run " + code(r.ID) + ": " + r.Label}
	if r.Why != "" {
		parts = append(parts, block(r.Why))
	}
	if facts := r.facts(); facts != nil {
		parts = append(parts, bullets(facts))
	}
	if r.Reply != "" {
		parts = append(parts, "**Reply**", block(r.Reply))
	}
	sections := r.sections()
	if len(r.Next) > 0 {
		next := section{title: "Next"}
		for _, advice := range r.Next {
			next.lines = append(next.lines, line{lead: advice.Lead + ":", text: advice.Command})
		}
		sections = append(sections, next)
	}
	for _, s := range sections {
		parts = append(parts, s.markdown())
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// Markdown gives a line for each run, and then each report.
func (n Night) Markdown() string {
	parts := []string{n.overview().markdown() + "\n"}
	for _, r := range n.Runs {
		parts = append(parts, r.Markdown())
	}
	return strings.Join(parts, "\n")
}

func (s section) markdown() string {
	return strings.TrimSpace("**" + s.title + "**\n\n" + bullets(s.shown(markdownLines)))
}

func bullets(lines []line) string {
	var items []string
	for _, l := range lines {
		first, detail := join(strings.Join(strings.Fields(l.lead), " "), code(l.text), l.tail), code(l.detail)
		if first != "" && detail != "" {
			detail = "\n  - " + detail
		}
		items = append(items, "- "+first+detail)
	}
	return strings.Join(items, "\n")
}

func code(text string) string {
	text = inert.Text(clip.Line(text, markdownSize))
	if text == "" {
		return ""
	}
	text, marks := fence(text, "`")
	if len(marks) > 1 {
		text = " " + text + " "
	}
	return marks + text + marks
}

func block(text string) string {
	text = inert.Text(clip.Middle(strings.TrimSpace(text), blockSize))
	text, marks := fence(text, "```")
	return marks + "text\n" + text + "\n" + marks
}

// fence is a run of backticks that the text cannot close. Renderers give up on
// very long runs, so the text's own are broken up first.
func fence(text, marks string) (fenced, around string) {
	text = strings.ReplaceAll(text, "````````", "```` ```` ")
	for strings.Contains(text, marks) {
		marks += "`"
	}
	return text, marks
}
