package dashboard

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/vigil/vigil/runtree"
)

// maxStepLine is well above what the runner stores.
const maxStepLine = 1 << 20

// readSteps calls each with the whole steps after an id, until it says no. A step's id is where its line ends.
func readSteps(run *runtree.Run, episode int, after int64, each func(stepJSON) bool) error {
	file, err := run.OpenEpisodeFile(episode, runtree.StepsFile)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() <= after {
		return err
	}
	lines := bufio.NewScanner(io.NewSectionReader(file, after, info.Size()-after))
	lines.Buffer(nil, maxStepLine)
	lines.Split(wholeLines)
	for lines.Scan() {
		after += int64(len(lines.Bytes()))
		step := stepJSON{ID: after, Episode: episode}
		if json.Unmarshal(lines.Bytes(), &step.Step) == nil && !each(step) {
			break
		}
	}
	return lines.Err()
}

// wholeLines keeps each line's ending, and leaves a line that is still being written.
func wholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	}
	return 0, nil, nil
}

func listSteps(w http.ResponseWriter, r *http.Request, c *runIndex, n int) error {
	q := query{r: r}
	after, limit := q.number("after", 0), min(q.limit(defaultPage), maxPage)
	if q.err != nil {
		return q.err
	}
	steps := []stepJSON{}
	err := readSteps(c.run, n, int64(after), func(step stepJSON) bool {
		if len(steps) == limit {
			linkNext(w, r, "after", steps[limit-1].ID)
			return false
		}
		steps = append(steps, step)
		return true
	})
	if err != nil {
		return notFound(err, c.run, "steps for episode %d", n)
	}
	return reply(w, steps)
}
