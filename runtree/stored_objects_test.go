package runtree

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestAStoredRecordCannotLeadGitAstray(t *testing.T) {
	id := strings.Repeat("a", 40)
	got := must(objectsIn(json.RawMessage(`{"after":{"tree":"` + id + `"},"to":3,"refs":{"base":"not ours"},"lockfiles":[{"path":"web/yarn.lock"}]}`)))
	if !slices.Equal(got, []string{id}) {
		t.Errorf("the objects are %q", got)
	}
	for _, record := range []string{
		`{"commit":"--upload-pack=x"}`, `{"after":{"tree":"HEAD"}}`,
		`{"lockfiles":[{"path":"../outside"}]}`, `{"lockfiles":[{"path":"a/.GIT/config"}]}`,
	} {
		if _, err := objectsIn(json.RawMessage(record)); err == nil {
			t.Errorf("%s is taken", record)
		}
	}
}
