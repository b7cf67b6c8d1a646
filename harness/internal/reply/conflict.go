package reply

import (
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	conflictLine = match.Regexp(`(?im)^[ \t>*_#-]*TEST CONFLICT[*_ ]*:[*_\s]*`)
	noConflict   = match.Regexp(`(?i)^(none|no|n/a|not applicable|no conflicts?)( found)?\s*([.,;:(\n—-]|$)`)
)

// Conflict reads an executor's word that a test contradicts the task: the paragraph after TEST CONFLICT. It is empty if there is none.
func Conflict(answer string) string {
	at := conflictLine().FindStringIndex(answer)
	if at == nil {
		return ""
	}
	paragraph, _, _ := strings.Cut(strings.ReplaceAll(answer[at[1]:], "\r\n", "\n"), "\n\n")
	if noConflict().MatchString(paragraph) {
		return ""
	}
	return clip.Middle(strings.TrimSpace(paragraph), maxSentence)
}
