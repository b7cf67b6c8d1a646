package view

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

// The parts of a Detail that concern a forge.
type (
	// PullRequestDetail is the run's pull request, and what has come of it.
	PullRequestDetail struct {
		URL string `json:"url,omitempty"`
		// Following is set while a server is to look after it. Summary says that in words, with what it waits for or why it stopped.
		Following    bool             `json:"following"`
		Summary      string           `json:"summary,omitempty"`
		FollowUps    int              `json:"follow_ups"`
		MaxFollowUps int              `json:"max_follow_ups"`
		Feedback     []FeedbackDetail `json:"feedback,omitempty"`
	}
	// FeedbackDetail is one thing that the pull request last called for. Its ID is its requirement's.
	FeedbackDetail struct {
		ID      string             `json:"id"`
		Kind    state.FeedbackKind `json:"kind"`
		Subject string             `json:"subject"`
		URL     string             `json:"url,omitempty"`
		// Outcome and Reply are set while a reply is waiting to be posted, and Posted once it has been.
		Outcome state.Outcome `json:"outcome,omitempty"`
		Reply   string        `json:"reply,omitempty"`
		Posted  string        `json:"posted,omitempty"`
	}
)

// PullRequestOf is nil for a run that has none, and is not to be followed.
func PullRequestOf(s *state.State) *PullRequestDetail {
	review := s.Review
	if s.PullRequestURL() == "" && review.Followed == (state.Followed{}) {
		return nil
	}
	detail := &PullRequestDetail{URL: s.PullRequestURL(), Following: review.Following, Summary: Following(s), FollowUps: review.FollowUps, MaxFollowUps: state.MaxFollowUps}
	for _, item := range review.Feedback {
		shown := FeedbackDetail{ID: item.ID, Kind: item.Kind, Subject: item.Subject, URL: item.URL}
		if posted := review.Posted(item.Key); posted != nil {
			shown.Posted = posted.URL
		}
		for _, reply := range s.RepliesDue() {
			if reply.Key == item.Key {
				shown.Outcome, shown.Reply = reply.Outcome, reply.Words
			}
		}
		detail.Feedback = append(detail.Feedback, shown)
	}
	return detail
}

// Following says whether a server looks after the run's pull request. It is empty if none ever has.
func Following(s *state.State) string {
	switch review := s.Review; {
	case review.Following && s.Status.Ended() && !s.Proven():
		return "The pull request is not looked at until the run has been resumed and is proven."
	case review.Following:
		return strings.TrimSuffix(fmt.Sprintf("The pull request is followed (%d of %d follow-ups): %s", review.FollowUps, state.MaxFollowUps, review.Note), ": ") + "."
	case review.Note != "":
		return "The pull request is no longer followed: " + review.Note + "."
	}
	return ""
}

func followUp(e state.Commanded, s *state.State) Entry {
	entry := newEntry(Plain, "follow-up %d of %d, from the pull request", s.Review.FollowUps, state.MaxFollowUps)
	for _, item := range e.Feedback {
		entry.add(Plain, "%s", Brief(item.Subject))
	}
	return entry
}

func replied(e state.Replied, s *state.State) Entry {
	subject := "comment"
	for _, item := range s.Review.Feedback {
		if item.Key == e.Key {
			subject = item.Subject
		}
	}
	if e.URL == "" {
		return newEntry(Warning, "the %s has been deleted, so it gets no reply", subject)
	}
	return newEntry(Plain, "replied to the %s: %s", subject, e.URL)
}

// ReplyBody is a reply as it is posted.
func ReplyBody(reply state.Reply, run, commit string) string {
	lead := map[state.Outcome]string{state.Fixed: "Fixed in ", state.Declined: "Not changed, as of ", state.Answered: "Answered, as of "}[reply.Outcome] + commit
	if reply.Kind == state.Remark {
		lead = "On " + reply.URL + "\n\n" + lead
	}
	return fmt.Sprintf("%s (by vigil run `%s`).\n\n%s", lead, run, fenced(wrapped(reply.Words), maxSection))
}

// PlanStep is one thing that publishing will do, or that a person should know before it does.
type PlanStep struct {
	Tone Tone   `json:"tone"`
	Text string `json:"text"`
	// Items is a list that goes with it, and Quote a text that is to be posted.
	Items []string `json:"items,omitempty"`
	Quote string   `json:"quote,omitempty"`
}
