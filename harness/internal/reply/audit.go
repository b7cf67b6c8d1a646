package reply

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

const maxConcerns = 10

// Audit reads an auditor's answer on a contract.
func Audit(answer string, listed state.Contract) (*state.Audit, error) {
	var raw struct {
		Step, Integrity, Contract                        once[prose]
		Summary, Justification, Concerns, Learned, Reply prose
		Requirements                                     once[[]struct {
			ID, Status once[prose]
			Evidence   prose
		}]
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
		audit.Findings = append(audit.Findings, state.Finding{ID: id, Status: status, Evidence: found.Evidence.clipped(maxSentence)})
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
