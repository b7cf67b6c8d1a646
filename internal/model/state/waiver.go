package state

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vigil/vigil/internal/text/match"
)

var idPattern = match.Regexp(`^\pL*[-_]?[0-9][0-9.]*\pL?$`)

// waiver reads "waive R1, R2". Any other text, such as "waive the late fee", is an instruction and gives nothing.
func (s *State) waiver(text string) (ids []string, refusal string) {
	words := strings.FieldsFunc(strings.TrimRight(text, ". \n"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(words) < 2 || !strings.EqualFold(words[0], "waive") {
		return nil, ""
	}
	var unknown []string
	for _, word := range words[1:] {
		switch i := indexOf(s.Contract.Requirements, word); {
		case i >= 0:
			if id := s.Contract.Requirements[i].ID; !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		case idPattern().MatchString(word):
			unknown = append(unknown, word)
		case word != "and":
			return nil, ""
		}
	}
	switch {
	case len(unknown) > 0:
		return nil, fmt.Sprintf("the run has no requirement %s, so nothing was waived; vigil status %s shows the ids", strings.Join(unknown, " or "), s.ID)
	case len(ids) > 0 && len(ids) == len(s.Contract.Requirements):
		return nil, "that would waive every requirement and leave nothing to prove; stop the run instead"
	}
	return ids, ""
}
