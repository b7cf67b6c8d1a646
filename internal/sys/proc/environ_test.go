package proc

import (
	"slices"
	"testing"
)

func TestEnvironAndVariables(t *testing.T) {
	got := Environ(Variables([]string{"B=1", "junk", "=x", "A=a=b", "B=2", "C=", "D=1"}), map[string]string{"D": "2"})
	if want := []string{"A=a=b", "B=2", "C=", "D=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Environ(nil); got == nil || len(got) > 0 {
		t.Errorf("no variables give %#v", got)
	}
}

func TestOnlyWindowsIgnoresTheCaseOfNames(t *testing.T) {
	list := []string{`=C:=C:\work`, "PATH=a", "Path=b", `UserProfile=C:\me`, "HOME=/c/me"}
	for system, want := range map[string][]string{
		"windows": {`HOME=C:\me`, "PATH=b", `USERPROFILE=C:\me`},
		"darwin":  {"HOME=/c/me", "PATH=a", "Path=b", `UserProfile=C:\me`},
	} {
		if got := Environ(variablesOn(system, list)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", system, got)
		}
	}
}
