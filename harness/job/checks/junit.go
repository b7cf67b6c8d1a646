package checks

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vigil/vigil/internal/git/inspect"
)

// Outcome is how one test went. Where reports disagree, the greater stands.
type Outcome int

// The outcomes. They are stored in a run's baseline.
const (
	Skipped Outcome = iota + 1
	Passed
	Failed
	// Unloadable is no test, but a file or package of them that could not be loaded. It is gone once they can.
	Unloadable
)

// TestRun is the outcome of each test, by its class and name.
type TestRun map[string]Outcome

type testCase struct {
	Class    string     `xml:"classname,attr"`
	Name     string     `xml:"name,attr"`
	Failures []struct{} `xml:"failure"`
	Errors   []struct{} `xml:"error"`
	Skipped  *struct{}  `xml:"skipped"`
}

// readJUnit adds the tests of one report.
func (t TestRun) readJUnit(report io.Reader) error {
	decoder := xml.NewDecoder(transform.NewReader(report, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	for suite, isJUnit := "", false; ; {
		token, err := decoder.Token()
		start, isStart := token.(xml.StartElement)
		switch {
		case errors.Is(err, io.EOF) && !isJUnit:
			return errors.New("it has no testsuite element, so it is not JUnit XML")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case isStart && strings.HasPrefix(start.Name.Local, "testsuite"):
			isJUnit = true
			if at := slices.IndexFunc(start.Attr, func(a xml.Attr) bool { return a.Name.Local == "name" }); at >= 0 {
				suite = start.Attr[at].Value
			}
		case isStart && start.Name.Local == "testcase":
			var c testCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return err
			}
			name := strings.TrimSpace(cmp.Or(c.Class, suite) + " " + c.Name)
			t[name] = max(t[name], c.outcome())
		}
	}
}

func (c testCase) outcome() Outcome {
	switch {
	case len(c.Failures)+len(c.Errors) > 0 && (c.Class == "" || c.Class == c.Name):
		return Unloadable
	case len(c.Failures)+len(c.Errors) > 0:
		return Failed
	case c.Skipped != nil:
		return Skipped
	}
	return Passed
}

// Reports is the JUnit reports that there were at some moment, with their times.
type Reports map[string]time.Time

// FindReports looks for the files that the patterns name, starting in dir.
func FindReports(dir string, patterns []string) Reports {
	found := Reports{}
	for _, pattern := range patterns {
		base, rest := doublestar.SplitPattern(path.Clean(pattern))
		base = inspect.Absolute(dir, filepath.FromSlash(base))
		// The patterns were validated, and what cannot be read has no report.
		_ = doublestar.GlobWalk(os.DirFS(base), rest, func(name string, entry fs.DirEntry) error {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				found[filepath.Join(base, name)] = info.ModTime()
			}
			return nil
		}, doublestar.WithNoFollow())
	}
	return found
}

// ReadSince reads the reports that have been written since an earlier look. It gives nil if there are none.
func (r Reports) ReadSince(before Reports) (tests TestRun, err error) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if r[name].Equal(before[name]) {
			continue
		}
		if tests == nil {
			tests = TestRun{}
		}
		file, readErr := inspect.OpenRegular(name, false)
		if readErr == nil {
			readErr = errors.Join(tests.readJUnit(file), file.Close())
		}
		if readErr != nil && err == nil {
			err = fmt.Errorf("%s: %w", filepath.Base(name), readErr)
		}
	}
	return tests, err
}
