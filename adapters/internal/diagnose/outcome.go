package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// Answered is the outcome of a turn that completed: a success, unless the answer is blank.
func Answered(answer string, usage episode.Usage) episode.Outcome {
	if strings.TrimSpace(answer) == "" {
		return episode.Outcome{Failure: EmptyAnswer(), Usage: usage}
	}
	return episode.Outcome{Answer: answer, Usage: usage}
}

// EmptyAnswer is the failure of an agent that finished and said nothing.
func EmptyAnswer() *episode.Failure {
	return &episode.Failure{Kind: episode.Other, Cause: episode.EmptyAnswer, Message: "the agent finished without an answer"}
}

// Killed reports death by a signal, or the exit code that a shell or a signal
// handler gives for SIGKILL or SIGTERM. Other codes above 128 prove nothing:
// one CLI exits with the HTTP status modulo 256.
func Killed(exit adapters.Exit) bool {
	return !exit.Unknown && (exit.Signal != "" || exit.Code == 128+9 || exit.Code == 128+15)
}

// NoResult is the failure of a process that ended before its stream settled
// anything. Unless it was killed, its standard error says why.
func NoResult(exit adapters.Exit) *episode.Failure {
	said := strings.TrimSpace(plain(exit.Stderr)) != ""
	if said && !Killed(exit) {
		return classifyText(exit.Stderr, exit.At)
	}
	failure := &episode.Failure{Kind: episode.Other}
	switch {
	case exit.Unknown:
		failure.Message = "the agent's output ended before its result"
	case exit.Signal != "":
		failure.Cause, failure.Message = episode.Killed, fmt.Sprintf("the agent was killed by a signal (%s)", exit.Signal)
	case Killed(exit):
		failure.Cause, failure.Message = episode.Killed, fmt.Sprintf("the agent was killed (exit code %d)", exit.Code)
	default:
		failure.Message = fmt.Sprintf("the agent exited with code %d and gave no result", exit.Code)
	}
	if said {
		failure.Message = Message(failure.Message + ": " + exit.Stderr)
	}
	return failure
}

var (
	// stackLine is a frame or quoted source. An indented line of JSON is neither.
	stackLine = match.Regexp(`^\s+[^\s"]|^(file://)?/\S+:\d+$|^goroutine \d+ |^[\w./*()]+\(.*\)$`)
	// nonFatalLine is a warning or a log line, which does not say why the program stopped.
	nonFatalLine = match.Regexp(`(?i)\b(warn|warning|info|debug|retrying)\b`)
)

// maxLastLines is how far from the end a program's reason for stopping is looked for.
const maxLastLines = 8

// classifyText classifies free-form text such as a standard error. Only its last
// lines count, less stack frames, quoted source and warnings, so a crash inside
// a program's retry code is not a rate limit.
func classifyText(text string, now time.Time) *episode.Failure {
	var last []string
	for _, line := range slices.Backward(strings.Split(strings.TrimSpace(plain(text)), "\n")) {
		if len(last) == maxLastLines || strings.HasPrefix(line, "Traceback (") {
			break
		}
		if line != "" && !stackLine().MatchString(line) && (len(last) == 0 || !nonFatalLine().MatchString(line)) {
			last = append(last, line)
		}
	}
	slices.Reverse(last)
	failure := Classify(Report{Message: strings.Join(last, "\n")}, now)
	if whole := Message(text); failure.Kind == episode.Other && whole != "" {
		failure.Message = whole
	}
	return failure
}

const (
	// MaxMessage is the most bytes in a failure's message.
	MaxMessage = 2000
	// maxRead bounds the text that is searched for phrases.
	maxRead = 16 << 10
)

var colour = match.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)

// Message makes a CLI's words fit to store: valid UTF-8 with no colour codes,
// and at most MaxMessage bytes, from their start and their end.
func Message(text string) string { return clip.Middle(strings.TrimSpace(plain(text)), MaxMessage) }

// Notice is the step that shows a CLI's words, or none if it said nothing.
func Notice(text string) []episode.Step {
	text = Message(text)
	if text == "" {
		return nil
	}
	return []episode.Step{{Kind: episode.Notice, Text: text}}
}

func plain(text string) string {
	return strings.ReplaceAll(colour().ReplaceAllString(strings.ToValidUTF8(text, "\uFFFD"), ""), "\r\n", "\n")
}
