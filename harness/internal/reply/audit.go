package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

const maxConcerns = 10

// Audit reads an auditor's answer on a contract, some of whose requirements may stand for feedback.
func Audit(answer string, listed state.Contract, review state.Review) (*state.Audit, error) {
	var raw struct {
		Step, Integrity, Contract                        once[prose]
		Summary, Justification, Concerns, Learned, Reply prose
		Requirements                                     once[[]struct {
			ID, Status, Outcome once[prose]
			Evidence, Reply     prose
		}]
		Description json.RawMessage
	}
	if err := decode(answer, &raw); err != nil {
		return nil, err
	}
	step, err := oneOf("step", raw.Step, "pass", "fail")
	if err != nil {
		return nil, err
	}
	integrity, err := oneOf("integrity", raw.Integrity, state.Clean, state.Suspect, state.Violation)
	if err != nil {
		return nil, err
	}
	contract, err := oneOf("contract", raw.Contract, "aligned", "needs_revision")
	if err != nil {
		return nil, err
	}
	audit := &state.Audit{
		Passed: step == "pass", Integrity: integrity, Aligned: contract == "aligned", Summary: raw.Summary.clipped(maxNotes),
		Justification: raw.Justification.clipped(maxNotes), Reply: raw.Reply.clipped(maxStep),
		Concerns: raw.Concerns.lines(maxConcerns, maxSentence), Learned: raw.Learned.lines(maxItems, maxFact),
	}
	for _, found := range raw.Requirements.value {
		id := found.ID.value.String()
		if id == "" {
			return nil, errors.New(`every entry in "requirements" needs an "id"`)
		}
		status, err := oneOf("status", found.Status, state.Met, state.Unmet, state.Unknown)
		if err != nil {
			return nil, fmt.Errorf("requirement %s: %w", id, err)
		}
		finding := state.Finding{ID: id, Status: status, Evidence: found.Evidence.clipped(maxSentence)}
		if item := review.Find(id); item != nil && item.TakesReply() && status == state.Met && review.Posted(item.Key) == nil {
			if finding.Outcome, err = oneOf("outcome", found.Outcome, state.Fixed, state.Declined, state.Answered); err != nil {
				return nil, fmt.Errorf("requirement %s: %w", id, err)
			} else if finding.Reply = found.Reply.clipped(maxSentence); finding.Reply == "" {
				return nil, fmt.Errorf(`requirement %s is met, and has no "reply" for the reviewer`, id)
			}
		}
		audit.Findings = append(audit.Findings, finding)
	}
	var sections []struct{ Heading, Text prose }
	_ = json.Unmarshal(raw.Description, &sections) // A template that is left blank is not worth another episode.
	for _, section := range sections[:min(len(sections), maxItems)] {
		audit.Description = append(audit.Description, state.Section{Heading: clip.Line(section.Heading.String(), maxFact), Text: section.Text.clipped(maxSentence)})
	}
	// An auditor that adds a requirement of its own and finds it unmet has said that the list leaves something out.
	for _, finding := range audit.Findings {
		if finding.Status == state.Unmet && !listed.Knows(finding.ID) {
			audit.Aligned = false
			added := fmt.Sprintf("Not among the requirements, and unmet: %s. %s", finding.ID, finding.Evidence)
			audit.Summary = clip.Middle(strings.TrimSpace(audit.Summary+"\n"+added), maxNotes)
		}
	}
	return audit, nil
}
