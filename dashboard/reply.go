package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

// problem is an error as a client sees it.
type problem struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
	// Field is the request's field that is at fault, if one is.
	Field string `json:"field,omitempty"`
}

func (p *problem) Error() string { return p.Message }

var problemCodes = map[int]string{
	http.StatusBadRequest: "invalid", http.StatusUnauthorized: "unauthorized", http.StatusForbidden: "forbidden",
	http.StatusNotFound: "not_found", http.StatusMethodNotAllowed: "method_not_allowed", http.StatusConflict: "conflict",
	http.StatusRequestEntityTooLarge: "too_large", http.StatusUnsupportedMediaType: "not_json",
	http.StatusUnprocessableEntity: "damaged", http.StatusInternalServerError: "internal",
}

func problemf(status int, format string, args ...any) *problem {
	return &problem{status: status, Code: problemCodes[status], Message: fmt.Sprintf(format, args...)}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	status := http.StatusInternalServerError
	switch {
	case is[*supervisor.RefusedError](err), is[*runtree.BusyError](err), is[*runtree.LiveError](err), errors.Is(err, operator.ErrDifferent):
		status = http.StatusConflict
	case is[operator.InvalidError](err):
		status = http.StatusBadRequest
	case errors.Is(err, runtree.ErrDamaged), errors.Is(err, runtree.ErrNewerFormat):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, nofollow.ErrUnsafe):
		status = http.StatusForbidden
	case errors.Is(err, runtree.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		status = http.StatusNotFound
		if file, ok := errors.AsType[*fs.PathError](err); ok {
			return problemf(status, "the file %s is missing", filepath.Base(file.Path))
		}
	}
	if is[operator.NothingToDo](err) {
		return &problem{status: http.StatusConflict, Code: "nothing_to_do", Message: err.Error()}
	} else if is[operator.InvalidError](err) {
		p := problemf(status, "")
		p.Message, p.Field = inFields(err)
		return p
	}
	return problemf(status, "%v", err)
}

// notFound says what a run does not have, if that is why a file could not be opened.
func notFound(err error, run *runtree.Run, format string, args ...any) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return problemf(http.StatusNotFound, "run %s has no %s", run.ID(), fmt.Sprintf(format, args...))
}

func (p *problem) encode() []byte { return encode(errorJSON{Error: *p}) }

// handle answers with the error of a handler that has not begun its own answer.
func handle(do func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := do(w, r); err != nil {
			p := problemOf(err)
			_ = send(w, p.status, p.encode())
		}
	}
}

func reply(w http.ResponseWriter, value any) error { return send(w, http.StatusOK, encode(value)) }

// send gives no error, as there is nobody left to tell of one.
func send(w http.ResponseWriter, status int, body []byte) error {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
	return nil
}

// linkNext points at the same request with one parameter moved on.
func linkNext(w http.ResponseWriter, r *http.Request, parameter string, value int64) {
	query := r.URL.Query()
	query.Set(parameter, strconv.FormatInt(value, 10))
	w.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, r.URL.EscapedPath(), query.Encode()))
}

// encode is the only way that a value becomes JSON, on one line, so no field can miss being made inert.
func encode(value any) []byte {
	data := marshal(value)
	var out []byte
	copied, opening, suspect := 0, -1, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c >= 0x7f:
			suspect = true
		case c == '\\':
			i++
			suspect = suspect || strings.IndexByte(`nt"\`, data[i]) < 0
		case c != '"':
		case opening < 0:
			opening, suspect = i, false
		default:
			var text string
			if suspect && json.Unmarshal(data[opening:i+1], &text) == nil {
				out = append(append(out, data[copied:opening]...), marshal(inert.Text(text))...)
				copied = i + 1
			}
			opening = -1
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

func marshal(value any) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		// Only an infinite sum of costs can do this, and one such run must not end the server.
		return problemOf(err).encode()
	}
	return bytes.TrimSuffix(data.Bytes(), []byte("\n"))
}

// orEmpty keeps an array from being null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
