package tooluse

import "testing"

func TestAPatchHasACallForEachFile(t *testing.T) {
	use := Patch("*** Begin Patch\n*** Update File: a\n@@\n same\n-old\n+new\n*** Add File: b\n+key\n*** Delete File: c\n*** End Patch\n")
	for i, want := range []string{
		`Edit{"file_path":"a","old_string":"same\nold\n","new_string":"same\nnew\n"}`, `Write{"file_path":"b","content":"key\n"}`, `Edit{"file_path":"c","old_string":"","new_string":""}`,
	} {
		if got := use.Parts[i].Name + string(use.Parts[i].Input); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
