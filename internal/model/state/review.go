package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// FeedbackKind is what on a pull request calls for work.
type FeedbackKind string

// The kinds of feedback. A Remark is a comment or a review on the pull request as a whole.
const (
	Thread   FeedbackKind = "thread"
	Remark   FeedbackKind = "remark"
	FailedCI FeedbackKind = "ci"
	Conflict FeedbackKind = "conflict"
)

// Feedback is one thing on a pull request that the run must deal with, as it was when vigil read it.
type Feedback struct {
	Kind FeedbackKind `json:"kind"`
	// Key changes whenever the feedback does, and no other feedback has it.
	Key string `json:"key"`
	// Subject names it in a line. Text is the comments, or the part of the log that matters.
	Subject string `json:"subject"`
	Text    string `json:"text,omitempty"`
	URL     string `json:"url,omitempty"`
	// ReplyTo is the forge's id for a thread.
	ReplyTo string `json:"reply_to,omitempty"`
	// ID is that of its requirement.
	ID string `json:"-"`
}

// TakesReply reports feedback that a person wrote.
func (f Feedback) TakesReply() bool { return f.Kind == Thread || f.Kind == Remark }

func (f Feedback) requirement() Requirement {
	text := "The " + f.Subject + " is fixed, answered, or declined for a sound reason"
	switch f.Kind {
	case FailedCI:
		text = "The " + f.Subject + " is fixed, or its cause is shown to lie outside this repository's files"
	case Conflict:
		text = "The " + f.Subject + " is resolved, and the changes of both sides still work"
	}
	return Requirement{ID: f.ID, Text: text, Status: Unknown, pinned: true}
}

// MaxFollowUps is how many times a server sends a followed run back to work.
const MaxFollowUps = 5

// Review is what has become of the feedback on a run's pull request.
type Review struct {
	// Feedback is that of the latest reading, and any earlier that still lacks its reply.
	Feedback []Feedback
	// Read has the key of all feedback so far, and Replied the replies that are posted.
	Read    []string
	Replied []Replied
	Followed
	FollowUps int
	// PublishError is why the run could not be published with nobody there, until it has been.
	PublishError string
}

// takeFeedback makes a requirement of each item, which only the operator can remove. Those that were dealt with leave the ledger.
func (s *State) takeFeedback(items []Feedback) {
	review, contract, due := &s.Review, &s.Contract, s.RepliesDue()
	review.Feedback = slices.DeleteFunc(slices.Clone(review.Feedback), func(old Feedback) bool {
		return !slices.ContainsFunc(due, func(reply Reply) bool { return reply.Key == old.Key })
	})
	contract.Requirements = slices.DeleteFunc(slices.Clone(contract.Requirements), func(r Requirement) bool { return r.pinned && review.Find(r.ID) == nil })
	for _, item := range items {
		review.Read = append(review.Read, item.Key)
		for n := len(review.Read); item.ID == "" || contract.Knows(item.ID); n++ {
			item.ID = fmt.Sprint("P", n)
		}
		review.Feedback, contract.Requirements = append(review.Feedback, item), append(contract.Requirements, item.requirement())
	}
}

// Find gives the feedback that a requirement stands for, if any.
func (r Review) Find(id string) *Feedback {
	if i := slices.IndexFunc(r.Feedback, func(f Feedback) bool { return sameID(f.ID, id) }); i >= 0 {
		return &r.Feedback[i]
	}
	return nil
}

// Posted gives the record of the reply to some feedback, if there is one.
func (r Review) Posted(key string) *Replied {
	if i := slices.IndexFunc(r.Replied, func(e Replied) bool { return e.Key == key }); i >= 0 {
		return &r.Replied[i]
	}
	return nil
}

// Outcome is what was done about a reviewer's comment.
type Outcome string

// The outcomes.
const (
	Fixed    Outcome = "fixed"
	Declined Outcome = "declined"
	Answered Outcome = "answered"
)

// Reply is the run's answer to a reviewer, as the audit that proved the run gave it.
type Reply struct {
	Feedback
	Outcome Outcome
	Words   string
}

// RepliesDue lists those that a proven run has yet to post.
func (s *State) RepliesDue() (due []Reply) {
	for _, item := range s.Review.Feedback {
		if s.Proven() && item.TakesReply() && s.Review.Posted(item.Key) == nil && indexOf(s.Contract.Requirements, item.ID) >= 0 {
			finding := s.Round.Latest().Finding(item.ID)
			due = append(due, Reply{Feedback: item, Outcome: finding.Outcome, Words: finding.Reply})
		}
	}
	return due
}

// Replied is a reply that is on the pull request.
type Replied struct {
	Key string `json:"key"`
	// URL is empty if the comment had been deleted, so that nothing was posted.
	URL string `json:"url,omitempty"`
}

func (e Replied) apply(s *State, _ time.Time) {
	s.Review.Replied, s.Review.PublishError = append(s.Review.Replied, e), ""
}

// Followed says whether a server is to look after the pull request.
type Followed struct {
	Following bool `json:"following"`
	// Note is what it waits for, or why it has stopped.
	Note string `json:"note,omitempty"`
}

func (e Followed) apply(s *State, _ time.Time) {
	if s.Store != nil {
		return // Whoever can write to a store must not have a server push with its login.
	}
	if e.Following && !s.Review.Following {
		s.Review.FollowUps = 0
	}
	s.Review.Followed = e
}

// PublishFailed is an attempt to publish, with nobody there, that did not get through.
type PublishFailed struct {
	Error string `json:"error"`
}

func (e PublishFailed) apply(s *State, _ time.Time) { s.Review.PublishError = e.Error }

// PullRequestURL is the address of the run's pull request, if it has one.
func (s *State) PullRequestURL() string {
	return cmp.Or(s.PullRequest, s.Branch.Published.PullRequest)
}

// PublishDue reports a proven run with something to publish that the operator has consented to beforehand.
func (s *State) PublishDue() bool {
	done := s.Branch.Published
	unfinished := done.Commit == "" || (s.PullRequestURL() == "" && !done.Opened && done.Link == "") || len(s.RepliesDue()) > 0
	outdated := s.PublicationBehind() || (done.Body != "" && s.Branch.Proposal != nil && s.Branch.Proposal.Body != done.Body)
	hasWork := s.PullRequest != "" || s.Checkpoints.Changed() || done.Commit != ""
	return s.Proven() && hasWork && ((s.Publish && unfinished) || (s.Review.Following && (unfinished || outdated)))
}

// withdrawConsent ends what would go on by itself after the run has come to rest. A run that has yet to finish its first work keeps its consent for when it is resumed.
func (s *State) withdrawConsent(why string) {
	if s.Status != Completed && s.Branch.Published.Commit == "" {
		return
	}
	if s.Publish = false; s.Review.Following {
		s.Review.Followed = Followed{Note: why}
	}
}
