package job

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestToolsSuitTheDisplay(t *testing.T) {
	for _, c := range []struct{ goos, display, installed, want string }{
		{"linux", "DISPLAY", "grim import scrot", "scrot -o /it's.png; import -window root /it's.png"},
		{"linux", "WAYLAND_DISPLAY", "grim import", "grim /it's.png"},
		{"linux", "WAYLAND_DISPLAY", "import", "install grim or gnome-screenshot or spectacle"},
		{"linux", "NEITHER", "grim import", "there is no display"},
		{"darwin", "NEITHER", "screencapture", "screencapture -x -t png /it's.png"},
		{"windows", "NEITHER", "powershell.exe", "$image.Save('/it''s.png'"},
	} {
		dir := t.TempDir()
		for name := range strings.FieldsSeq(c.installed) {
			if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		tools, err := findScreenTools(c.goos, map[string]string{"PATH": dir, c.display: "set"})
		var said []string
		for _, tool := range tools {
			said = append(said, strings.TrimPrefix(strings.Join(tool.Argv("/it's.png"), " "), dir+"/"))
		}
		if err != nil {
			said = append(said, err.Error())
		}
		if got := strings.Join(said, "; "); !strings.Contains(got, c.want) || c.display == "DISPLAY" && got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
