package prompt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// feedback leaves out what the operator has waived.
func (v data) feedback() []state.Feedback {
	return slices.DeleteFunc(slices.Clone(v.Review.Feedback), func(item state.Feedback) bool {
		return !slices.ContainsFunc(v.Contract.Requirements, func(r state.Requirement) bool { return r.ID == item.ID })
	})
}

// FeedbackReport is what the pull request calls for. Like the task, it is never cut here.
func (v data) FeedbackReport() string {
	var blocks []string
	for _, item := range v.feedback() {
		block := item.ID + ": the " + item.Subject
		switch {
		case item.TakesReply():
			block += "\n" + quote("comments", item.Text)
		case item.Kind == state.FailedCI:
			block += "\n" + quote("log", cmp.Or(item.Text, "The log has expired."))
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n\n")
}

// AwaitingReply lists the requirements whose reviewers are owed one.
func (v data) AwaitingReply() string {
	var ids []string
	for _, item := range v.feedback() {
		if item.TakesReply() && v.Review.Posted(item.Key) == nil {
			ids = append(ids, item.ID)
		}
	}
	return strings.Join(ids, ", ")
}

func (v data) Untrusted() bool { return v.Source != nil && v.Source.Untrusted }

// Template is shown to an audit that may be the last.
func (v data) Template() string {
	if v.Source == nil || !v.MayProve() {
		return ""
	}
	return clip.Middle(v.Source.Template, v.room.asides)
}
