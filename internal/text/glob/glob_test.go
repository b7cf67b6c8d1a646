package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"tests/**", "tests/a/b.py", true}, {"tests/**", "src/tests/b.py", false}, {"tests/*", "tests/a/b.py", true},
		{"tests", "tests/a.py", true}, {"tests/", "src/tests/a.py", true}, {"tests", "tests2/a.py", false},
		{"*_test.go", "a/b/c_test.go", true}, {"*_test.go", "c_test.go", true}, {"*_test.go", "c.go", false},
		{"./check.sh", "check.sh", true}, {"./check.sh", "a/check.sh", false}, {"/Makefile", "Makefile", true},
		{"**/*.{test,spec}.ts", "a.spec.ts", true}, {".", "a/b", true},
	} {
		if got := (Patterns{c.pattern}).Match(c.name); got != c.want {
			t.Errorf("%s on %s: got %v", c.pattern, c.name, got)
		}
	}
}

func TestValidate(t *testing.T) {
	for pattern, valid := range map[string]bool{"tests/**": true, "..a": true, "": false, "a[": false, "a/../../b": false, "~/a": false} {
		if err := Validate(pattern); (err == nil) != valid {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}
