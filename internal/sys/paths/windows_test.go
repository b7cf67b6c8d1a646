package paths

import "testing"

func TestReservedOnWindows(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {"nul", "NUL.txt", "con .tar.gz", "Com1", "lpt²", "CONOUT$", "a.", "a ", "a:stream", `a\b`, "a*", "a\x00", "a\n"},
		false: {"null", "console.log", "com", "com10", "a.nul", ".git", " a", "é"},
	} {
		for _, name := range names {
			if ReservedOnWindows(name) != want {
				t.Errorf("%q: want %v", name, want)
			}
		}
	}
}

func TestADevicePrefixIsDropped(t *testing.T) {
	for given, want := range map[string]string{
		`\\?\C:\t\app`: `C:\t\app`, `//./c:/t`: `c:/t`, `\\?\UNC\host\share\x`: `\\host\share\x`,
		`C:\t`: `C:\t`, `\\host\share`: `\\host\share`, `\\?\Volume{1}\x`: `\\?\Volume{1}\x`,
	} {
		if got := withoutDevicePrefix(given); got != want {
			t.Errorf("%s: got %s", given, got)
		}
	}
}
