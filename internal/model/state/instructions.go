package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vigil/vigil/internal/text/match"
)

// Instruction is a standing amendment to the task.
type Instruction struct {
	At time.Time `json:"at"`
	// Question is what the operator was answering, if anything.
	Question string `json:"question,omitempty"`
	Text     string `json:"text"`
	// ByVigil marks one that only reports what the operator did, and so cannot be withdrawn.
	ByVigil bool `json:"by_vigil,omitempty"`
	// Withdrawn marks one that was taken back. Withdraws marks the later entry that says so, for child runs to be told.
	Withdrawn bool `json:"withdrawn,omitempty"`
	Withdraws bool `json:"withdraws,omitempty"`

	// revision is the one that it made, and episodes how many had begun by then.
	revision, episodes int
}

// InForce reports one that agents are given.
func (i Instruction) InForce() bool { return !i.Withdrawn && !i.Withdraws }

// Standing lists the instructions in force.
func (c Contract) Standing() []Instruction {
	return slices.DeleteFunc(slices.Clone(c.Instructions), func(i Instruction) bool { return !i.InForce() })
}

func (c *Contract) instruct(instruction Instruction) {
	c.Revision++
	instruction.revision = c.Revision
	c.Instructions = append(c.Instructions, instruction)
}

// ForChild is an instruction as a child run is told it.
func (i Instruction) ForChild() string {
	if i.Question == "" {
		return i.Text
	}
	return "Asked: " + i.Question + "\nThe answer: " + i.Text
}

// withdrawable finds the newest instruction in force that has these words.
func (c Contract) withdrawable(text string) int {
	for i, said := range slices.Backward(c.Instructions) {
		if said.InForce() && !said.ByVigil && (said.Text == text || said.ForChild() == text) {
			return i
		}
	}
	return -1
}

func (s *State) withdraw(text string, at time.Time) {
	c := &s.Contract
	i := c.withdrawable(text)
	if i < 0 {
		return
	}
	said := c.Instructions[i]
	// One that no agent has seen leaves no trace, so a proof that it voided holds again.
	if c.Instructions = slices.Clone(c.Instructions); said.revision == c.Revision && said.episodes == s.Episodes.Count && len(s.Tasks.List) == 0 {
		c.Instructions, c.Revision = c.Instructions[:i], c.Revision-1
		return
	}
	c.Instructions[i].Withdrawn = true
	c.instruct(Instruction{At: at, Question: said.Question, Text: said.Text, Withdraws: true})
	s.resetStall()
	s.withdrawConfirmation()
}

func (c *Contract) waive(id, reason string, round int, at time.Time) {
	i := indexOf(c.Requirements, id)
	if i < 0 {
		return
	}
	waived := c.Requirements[i]
	c.Requirements = slices.Delete(c.Requirements, i, i+1)
	c.drop(Dropped{ID: waived.ID, Text: waived.Text, Round: round, Waived: true})
	text := "Requirement " + waived.ID + " is waived and is no longer part of the task: " + waived.Text
	if reason != "" {
		text += "\nThe operator said: " + reason
	}
	c.instruct(Instruction{At: at, Text: text, ByVigil: true})
}

var (
	idPattern = match.Regexp(`^\pL*[-_]?[0-9][0-9.]*\pL?$`)
	// withReason parts "waive R2, no credentials" into the waiver and its reason.
	withReason = match.Regexp(`(?is)^\s*(waive(?:(?:[\s,]|\band\b)+\pL*[-_]?[0-9](?:[0-9.]*[0-9])?\pL?\b)+)(?:\s*[,;:.(\n\x{2013}\x{2014}]|\s+-|\s+(?:because|since)\b)\s*(\S.*)$`)
	condition  = match.Regexp(`(?i)^(if|unless|only|when|once|after|but|not|or|provided|(as|so) long as)\b|\?\s*$`)
)

// waiverReason is the words after the ids, unless those set a condition, or are only more ids.
func (c Contract) waiverReason(text string) string {
	found := withReason().FindStringSubmatch(text)
	isWord := func(word string) bool {
		return word != "and" && !idPattern().MatchString(word) && indexOf(c.Requirements, word) < 0
	}
	if found == nil || condition().MatchString(found[2]) || !slices.ContainsFunc(wordsOf(found[2]), isWord) {
		return ""
	}
	return found[2]
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.TrimRight(text, ". \n"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// waiver reads "waive R1, R2", with or without a reason. Any other text, such as "waive the late fee", is an instruction and gives nothing.
func (s *State) waiver(text string) (ids []string, refusal string) {
	if s.Contract.waiverReason(text) != "" {
		text = withReason().FindStringSubmatch(text)[1]
	}
	words := wordsOf(text)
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
