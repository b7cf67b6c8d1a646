package console

import (
	"bufio"
	"encoding/json"
	"os"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// stepTail reads one episode's steps as they are written.
type stepTail struct {
	file    *os.File
	lines   *bufio.Reader
	partial []byte
	// action and usage are the latest of each.
	action string
	usage  episode.Usage
}

// follow turns to an episode's steps, or with 0 to none. Steps that cannot be read are not shown.
func (n *Narrator) follow(episode int) {
	n.steps.close()
	n.following, n.steps = episode, nil
	if episode == 0 {
		return
	}
	if file, err := n.run.OpenEpisodeFile(episode, runtree.StepsFile); err == nil {
		n.steps = &stepTail{file: file, lines: bufio.NewReader(file)}
	}
}

func (t *stepTail) close() {
	if t != nil {
		_ = t.file.Close()
	}
}

func (t *stepTail) next() (episode.Step, bool) {
	for t != nil {
		line, err := t.lines.ReadBytes('\n')
		t.partial = append(t.partial, line...)
		if err != nil {
			break
		}
		var step episode.Step
		err = json.Unmarshal(t.partial, &step)
		t.partial = t.partial[:0]
		if err == nil {
			return step, true
		}
	}
	return episode.Step{}, false
}

func (n *Narrator) showSteps() {
	if n.pendingEpisode != 0 {
		n.follow(n.pendingEpisode)
		n.pendingEpisode = 0
	}
	for step, ok := n.steps.next(); ok; step, ok = n.steps.next() {
		switch {
		case step.Usage != nil:
			n.steps.usage = *step.Usage
		case step.Kind == episode.ToolCall:
			n.steps.action = clip.Line(step.Tool+" "+step.Text, 160)
			n.say(view.Faint, "  > %s", n.steps.action)
		case step.Kind == episode.Notice:
			n.say(view.Warning, "  %s", view.Brief(step.Text))
		case n.Verbose && step.Text != "":
			n.say(view.Faint, "%s", view.Indent(view.Indent(clip.Middle(step.Text, 2000))))
		}
	}
}
