package dashboard

import (
	"bytes"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

func (s *server) listRuns(w http.ResponseWriter, r *http.Request) error {
	q := query{r: r}
	limit, offset := q.limit(math.MaxInt), q.number("offset", 0)
	if q.err != nil {
		return q.err
	}
	rows, _, err := s.runs.Rows(true)
	if err != nil {
		return err
	}
	parameters := r.URL.Query()
	wanted := strings.FieldsFunc(strings.Join(parameters["status"], ","), func(c rune) bool { return c == ',' })
	for _, status := range wanted {
		// A misspelt status would otherwise tell a script that no run has it.
		if !slices.Contains(state.Statuses(), state.Status(status)) {
			return problemf(http.StatusBadRequest, "status is any of %v, joined by commas, not %q", state.Statuses(), status)
		}
	}
	rows = s.matching(rows, wanted, parameters.Get("project"), parameters.Get("q"))
	switch order := parameters.Get("sort"); order {
	case "", "newest":
	case "attention":
		slices.SortStableFunc(rows, byAttention)
	default:
		return problemf(http.StatusBadRequest, "sort is newest or attention, not %q", order)
	}
	return send(w, http.StatusOK, encodeRows(pageOf(w, r, rows, offset, limit)))
}

// matching returns a slice of its own.
func (s *server) matching(rows []*runtree.Row, wanted []string, project, search string) []*runtree.Row {
	words := strings.Fields(strings.ToLower(search))
	return slices.DeleteFunc(slices.Clone(rows), func(row *runtree.Row) bool {
		if (len(wanted) > 0 && !slices.Contains(wanted, string(row.Status))) || (project != "" && project != row.Project) {
			return true
		}
		return slices.ContainsFunc(words, func(word string) bool {
			listed := strings.Join([]string{row.ID, row.Task, row.Workspace, row.Project, row.Branch, row.Label, row.Machine}, " ")
			if row.Branch != "" {
				listed += " vigil/" + row.ID
			}
			return !strings.Contains(strings.ToLower(listed), word) && !strings.Contains(s.wholeTask(row), word)
		})
	})
}

// taskKey differs for a later run with the same id.
type taskKey struct {
	id      string
	created time.Time
}

// wholeTask is empty if the row has all of it.
func (s *server) wholeTask(row *runtree.Row) string {
	if !strings.HasSuffix(row.Task, "...") {
		return ""
	}
	key := taskKey{row.ID, row.CreatedAt}
	if known, found := s.tasks.Load(key); found {
		return known.(string)
	}
	run, err := s.Home.Open(row.ID)
	if err != nil {
		return ""
	}
	defer run.Close()
	task := strings.ToLower(run.Spec().Task)
	s.tasks.Store(key, task)
	return task
}

// byAttention is the order of the page's list.
func byAttention(a, b *runtree.Row) int {
	if a.Status == state.Queued && b.Status == state.Queued {
		return a.CreatedAt.Compare(b.CreatedAt)
	}
	return view.MostUrgentFirst(a.Standing, b.Standing)
}

func pageOf[T any](w http.ResponseWriter, r *http.Request, items []T, offset, limit int) []T {
	w.Header().Set("X-Total-Count", strconv.Itoa(len(items)))
	items = items[min(offset, len(items)):]
	if len(items) > limit {
		linkNext(w, r, "offset", int64(offset+limit))
		return items[:limit]
	}
	return items
}

func encodeRows(rows []*runtree.Row) []byte {
	size := len("[]")
	for _, row := range rows {
		size += len(row.Encoded) + len(",")
	}
	list := append(make([]byte, 0, size), '[')
	for _, row := range rows {
		list = append(append(list, row.Encoded...), ',')
	}
	return append(bytes.TrimSuffix(list, []byte(",")), ']')
}

func (s *server) streamList(w http.ResponseWriter, r *http.Request) error {
	wake, leave := s.runs.Subscribe(runtree.AllRuns)
	defer leave()
	rows, version, err := s.runs.Rows(true)
	if err != nil {
		return err
	}
	out := openStream(w)
	id := func() string { return s.epoch + "-" + strconv.FormatInt(version, 10) }
	if r.Header.Get("Last-Event-ID") != id() {
		out.event("runs", id(), encodeRows(rows))
	}
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for out.flush() {
		select {
		case <-r.Context().Done():
			return nil
		case <-heartbeat.C:
			out.heartbeat()
		case <-wake:
			before, since := rows, version
			if rows, version, err = s.runs.Rows(false); err != nil {
				out.fail(err)
				return nil
			}
			sendChanges(out, before, rows, since, id())
		}
	}
	return nil
}

// sendChanges gives the id to the last event alone, so that a client cut off
// in the middle does not pass for one that is up to date.
func sendChanges(out *stream, before, now []*runtree.Row, since int64, id string) {
	type change struct {
		event string
		data  []byte
	}
	var changes []change
	present := make(map[string]bool, len(now))
	for _, row := range now {
		present[row.ID] = true
		if row.Version > since {
			changes = append(changes, change{"summary", row.Encoded})
		}
	}
	for _, row := range before {
		if !present[row.ID] {
			changes = append(changes, change{"removed", encode(removedJSON{ID: row.ID})})
		}
	}
	for i, c := range changes {
		if i < len(changes)-1 {
			out.event(c.event, "", c.data)
		} else {
			out.event(c.event, id, c.data)
		}
	}
}
