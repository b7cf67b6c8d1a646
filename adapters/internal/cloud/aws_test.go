package cloud

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
)

func TestOnlyTheProfileInUseIsGiven(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		"config": "\uFEFF[default]\r\nregion=r-default\r\n[profile  work]\r\nregion = r-work\r\nsource_profile = base\r\n" +
			"[profile sso]\nsso_session = corp\n[sso-session corp]\nsso_region = r-sso\n[profile loop]\nsource_profile = loop",
		"credentials": "[default]\nkey = k-default\n[base]\nkey = k-base\n[production]\nkey = k-production\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Join(home, ".aws"), 0o700), os.WriteFile(filepath.Join(home, ".aws", name), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for variable, want := range map[string]string{
		"X=1": "k-default r-default", "AWS_ACCESS_KEY_ID=x": "r-default", "AWS_PROFILE=work": "k-base r-work", "AWS_PROFILE=sso": "r-sso", "AWS_PROFILE=loop": "",
	} {
		name, value, _ := strings.Cut(variable, "=")
		var launch adapters.Launch
		AWS.Grant(&launch, map[string]string{"HOME": home, name: value}, home)
		given := strings.FieldsFunc(string(launch.Files[0].Content)+string(launch.Files[1].Content), func(r rune) bool { return strings.ContainsRune("= \r\n", r) })
		given = slices.DeleteFunc(given, func(word string) bool { return !strings.HasPrefix(word, "k-") && !strings.HasPrefix(word, "r-") })
		if slices.Sort(given); strings.Join(given, " ") != want || (launch.Credentials != nil) != (value == "sso") {
			t.Errorf("with %s: got %q and the files %q", variable, given, launch.Credentials)
		}
	}
}
