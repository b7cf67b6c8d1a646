package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"
)

const (
	maxBody = 1 << 20

	defaultPage = 200
	maxPage     = 1000
)

// object is a JSON object whose values are not yet decoded.
type object map[string]json.RawMessage

// readBody takes no body at all for an empty object. It returns the fields as they were sent.
func readBody(w http.ResponseWriter, r *http.Request, into any) (object, error) {
	contentType := r.Header.Get("Content-Type")
	if kind, _, _ := mime.ParseMediaType(contentType); kind != "application/json" && (contentType != "" || r.ContentLength != 0) {
		return nil, problemf(http.StatusUnsupportedMediaType, "the body must be JSON, sent as Content-Type: application/json")
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if is[*http.MaxBytesError](err) {
		return nil, problemf(http.StatusRequestEntityTooLarge, "the body is over 1 MB; put the detail in a file in the workspace")
	}
	fields := object{}
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &fields)
	}
	if err == nil {
		err = decodeFields(maps.Clone(fields), into)
	}
	if err != nil {
		p := problemf(http.StatusBadRequest, "the body is not the JSON object that docs/reference/api.md describes: %s", bodyError(err))
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			p.Field = mismatch.Field
		}
		return nil, p
	}
	return fields, nil
}

func decodeFields(fields object, into any) error {
	if request, ok := into.(interface{ takeSettings(object, string) error }); ok {
		if err := request.takeSettings(fields, ""); err != nil {
			return err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(marshal(fields)))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// bodyError speaks of JSON's keys and types, where the decoder speaks of Go's.
func bodyError(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.Replace(err.Error(), "json: unknown field", "unknown key", 1)
	}
	wanted := "a whole number"
	switch mismatch.Type.Kind() {
	case reflect.String:
		wanted = "a string"
	case reflect.Bool:
		wanted = "true or false"
	case reflect.Float64:
		wanted = "a number"
	case reflect.Slice:
		wanted = "an array"
	case reflect.Map, reflect.Struct:
		wanted = "an object"
	}
	return fmt.Sprintf("%s has a JSON %s in place of %s", cmp.Or(mismatch.Field, "it"), mismatch.Value, wanted)
}

// query reads a request's numbers, and remembers the first that is bad.
type query struct {
	r   *http.Request
	err error
}

func (q *query) number(name string, absent int) int {
	text := q.r.URL.Query().Get(name)
	if text == "" {
		return absent
	}
	n, err := strconv.Atoi(text)
	if (err != nil || n < 0) && q.err == nil {
		q.err = problemf(http.StatusBadRequest, "%s must be a whole number from 0 up, not %q", name, text)
	}
	return n
}

func (q *query) optional(name string) *int {
	if !q.r.URL.Query().Has(name) {
		return nil
	}
	return new(q.number(name, 0))
}

func (q *query) flag(name string) bool {
	text := cmp.Or(q.r.URL.Query().Get(name), "false")
	set, err := strconv.ParseBool(text)
	if err != nil && q.err == nil {
		q.err = problemf(http.StatusBadRequest, "%s must be true or false, not %q", name, text)
	}
	return set
}

func (q *query) limit(absent int) int {
	n := q.number("limit", absent)
	if n == 0 && q.err == nil {
		q.err = problemf(http.StatusBadRequest, "limit must be from 1 up")
	}
	return n
}

// onNumber is onRun for a path that also has the number of a round, an episode or a checkpoint.
func (s *server) onNumber(do func(http.ResponseWriter, *http.Request, *runIndex, int) error) http.HandlerFunc {
	return s.onRun(func(w http.ResponseWriter, r *http.Request, c *runIndex) error {
		n, err := strconv.Atoi(chi.URLParam(r, "n"))
		if err != nil || n < 0 {
			return problemf(http.StatusNotFound, "%q is not a number", chi.URLParam(r, "n"))
		}
		return do(w, r, c, n)
	})
}
