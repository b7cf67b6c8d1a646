package runtree

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func specification(t *testing.T) string {
	page, err := os.ReadFile("../docs/reference/on-disk-format.md")
	check(t, err)
	return string(page)
}

func jsonKeys(value any) (keys []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestTheSpecificationHasEveryRecordWithItsKeys(t *testing.T) {
	specified := map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| (\w+) \|.*\|(.*)\|$`).FindAllStringSubmatch(strings.ReplaceAll(specification(t), "`", ""), -1) {
		specified[row[1]] = strings.TrimSpace(row[2])
	}
	delete(specified, "type")
	for name := range specified {
		if !slices.Contains(recordTypes(), name) {
			t.Errorf("docs/reference/on-disk-format.md has the record %s, which is gone", name)
		}
	}
	for _, event := range state.Kinds() {
		name := state.Record{Event: event}.Type()
		got, found := specified[name]
		if other, same := strings.CutPrefix(got, "As in "); same {
			got = specified[other]
		}
		if want := strings.Join(jsonKeys(event), ", "); !found || got != want {
			t.Errorf("docs/reference/on-disk-format.md needs the record %s with the keys %q", name, want)
		}
	}
}

// Files are found by the names of their constants, such as journalFile, inboxDir and workerLock.
func TestTheSpecificationHasEveryFile(t *testing.T) {
	_, tree, _ := strings.Cut(specification(t), "```")
	tree, _, _ = strings.Cut(tree, "```")
	words := strings.FieldsFunc(tree, func(r rune) bool { return strings.ContainsRune(" \n,/", r) })
	constant := regexp.MustCompile(`\w(?:File|Dir|Lock) += (?:\w+ \+ )?"/?([^"/]+)"|EpisodeFile = "(.+)"`)
	sources, err := filepath.Glob("*.go")
	check(t, err)
	var names []string
	for _, source := range sources {
		if !strings.HasSuffix(source, "_test.go") {
			text, err := os.ReadFile(source)
			check(t, err)
			for _, match := range constant.FindAllStringSubmatch(string(text), -1) {
				names = append(names, match[1]+match[2])
			}
		}
	}
	if !slices.Contains(names, journalFile) {
		t.Fatalf("the journal is not among the files found: %q", names)
	}
	for _, name := range append(names, jsonKeys(state.Spec{})...) {
		if !slices.Contains(words, name) {
			t.Errorf("the tree in docs/reference/on-disk-format.md lacks %s", name)
		}
	}
}
