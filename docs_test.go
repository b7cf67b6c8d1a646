package vigil

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	firstCell   = regexp.MustCompile("(?m)^\\| `(\\w+)` \\|")
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose is a page without its blocks of code.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// manual lists the pages in docs and in every directory below it.
func manual(t *testing.T) (pages []string) {
	t.Helper()
	err := filepath.WalkDir("docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return pages
}

func TestEveryLinkResolvesAndTheReadmeListsEveryPage(t *testing.T) {
	pages := manual(t)
	listed := map[string]bool{}
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			name, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			listed[target] = listed[target] || page == "README.md"
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
	for _, page := range pages {
		if !listed[page] {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

// checkRows compares the first column of the table under a heading with the values that the code has.
func checkRows[T ~string](t *testing.T, page, title string, want []T) {
	t.Helper()
	_, section, _ := strings.Cut(prose(t, page), "\n## "+title+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	var got []T
	for _, match := range firstCell.FindAllStringSubmatch(section, -1) {
		got = append(got, T(match[1]))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the table under %q in %s has the rows %q, want %q", title, page, got, want)
	}
}

// The list of record types is tested in package runtree, with each record's keys.
func TestTheManualHasEveryStatusAndGate(t *testing.T) {
	checkRows(t, "docs/reference/status.md", "Statuses and exit codes", state.Statuses())
	checkRows(t, "docs/reference/gates.md", "When each gate opens", state.GateKinds())
}

func TestTheArchitectureNamesEveryPackage(t *testing.T) {
	page := prose(t, "docs/contributing/architecture.md")
	for dir := range imports() {
		// The page names a backend's packages, and a package's own helpers, only as a group.
		grouped := dir == "." || strings.HasPrefix(dir, "adapters/") || under(dir, "internal/confine/policy/internal", "internal/sys/ostest/gitbridge")
		if !grouped && !strings.Contains(page, "`"+dir+"`") && !strings.Contains(page, "`"+filepath.Base(dir)+"`") {
			t.Errorf("docs/contributing/architecture.md lacks %s", dir)
		}
	}
}
