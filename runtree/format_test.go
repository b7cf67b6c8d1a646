package runtree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

// leaves lists each value in a JSON text with its path.
func leaves(t *testing.T, data []byte) map[string]bool {
	t.Helper()
	var root any
	check(t, json.Unmarshal(data, &root))
	found := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				walk(path+"."+key, member)
			}
		case []any:
			for i, item := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			found[fmt.Sprint(path, " = ", value)] = true
		}
	}
	walk("", root)
	return found
}

func requireNothingLost(t *testing.T, name string, stored, rewritten []byte) {
	t.Helper()
	kept := leaves(t, rewritten)
	for leaf := range leaves(t, stored) {
		if !kept[leaf] && !strings.HasPrefix(leaf, ".sum = ") {
			t.Errorf("%s loses the stored %s", name, leaf)
		}
	}
}

// The fixtures set every field of format 1. Lines may be added to them, and none changed.
func TestEveryStoredFieldIsStillRead(t *testing.T) {
	stored := map[string]bool{}
	for line := range bytes.Lines(must(os.ReadFile("testdata/format-1-records.jsonl"))) {
		record := must(decodeRecord(line))
		stored[record.Type()] = true
		requireNothingLost(t, record.Type(), line, must(encodeRecord(record, nil)))
	}
	for _, name := range recordTypes() {
		if !stored[name] {
			t.Errorf("the fixture has no %s record; add one with every field set", name)
		}
	}

	var spec state.Spec
	data := must(os.ReadFile("testdata/format-1-run.json"))
	check(t, json.Unmarshal(data, &spec))
	requireNothingLost(t, specFile, data, must(json.Marshal(spec)))
}
