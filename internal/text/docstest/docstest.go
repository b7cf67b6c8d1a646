// Package docstest keeps the generated parts of the manual level with the code.
package docstest

import (
	"os"
	"strings"
	"testing"
)

// Table is a Markdown table, whose first row is its head. A column with nothing in it is left out.
func Table(rows [][]string) string {
	lines := make([]string, len(rows))
	rule := ""
	for column := range rows[0] {
		used := false
		for _, row := range rows[1:] {
			used = used || row[column] != ""
		}
		if !used {
			continue
		}
		rule += "|---"
		for i, row := range rows {
			lines[i] += "| " + strings.ReplaceAll(row[column], "|", `\|`) + " "
		}
	}
	lines[0] += "|\n" + rule
	return strings.Join(lines, "|\n") + "|\n"
}

// Part checks the text between <!-- generated: name --> and <!-- end --> in a page. With UPDATE_DOCS=1 it writes it.
func Part(t *testing.T, page, name, want string) {
	t.Helper()
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	opening, closing := "<!-- generated: "+name+" -->\n", "<!-- end -->"
	before, rest, _ := strings.Cut(string(data), opening)
	got, after, found := strings.Cut(rest, closing)
	switch {
	case !found:
		t.Errorf("%s lacks the lines %s%s", page, opening, closing)
	case got == want:
	case os.Getenv("UPDATE_DOCS") == "":
		t.Errorf("the part %q of %s is out of date; run this test with UPDATE_DOCS=1", name, page)
	default:
		if err := os.WriteFile(page, []byte(before+opening+want+closing+after), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
