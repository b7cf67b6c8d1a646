//go:build realtools && linux

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vigil/vigil/internal/sys/proc"
)

// moveIn gives the rig the home of someone who works in it, and no sandbox settings. It fails outside scripts/real-tools.sh.
func (r *rig) moveIn() {
	r.t.Helper()
	if os.Geteuid() == 0 || os.Getenv("VIGIL_TEST_PACKAGES") == "" {
		r.t.Fatal("run this test through scripts/real-tools.sh")
	}
	r.workspace = r.mkdir("home/src/project")
	r.state = filepath.Join(r.home, ".local", "state", "vigil")
	delete(r.env, "VIGIL_HOME")
	delete(r.env, "TMPDIR")
	r.env["PATH"], r.env["LANG"], r.env["USER"] = r.mkdir("home/.local/bin")+":"+os.Getenv("PATH"), "C.UTF-8", "dev"
	r.inHome(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	r.inHome(".npmrc", "registry="+r.registry()+"\nupdate-notifier=false\naudit=false\n//private.example/:_authToken=canary\n")
	for _, name := range strings.Fields(".ssh/id_ed25519 .pypirc .cargo/credentials.toml .mozilla/firefox/a/cookies.sqlite src/other/.env") {
		r.inHome(name, "# canary\n")
	}
}

// shell runs a script as the user would, outside vigil.
func (r *rig) shell(script string) {
	r.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = r.workspace, proc.Environ(r.env)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// registry serves npm's protocol for two small packages, one and two, and for the archives that the script has fetched.
func (r *rig) registry() string {
	archives := map[string]map[string][]byte{}
	add := func(archive []byte) {
		var known struct{ Name, Version string }
		must(r.t, json.Unmarshal(manifestIn(r.t, archive), &known))
		if archives[known.Name] == nil {
			archives[known.Name] = map[string][]byte{}
		}
		archives[known.Name][known.Version] = archive
	}
	fetched, _ := filepath.Glob(os.Getenv("VIGIL_TEST_PACKAGES") + "/*.tgz")
	for _, file := range fetched {
		add([]byte(r.read(file)))
	}
	add(smallPackage(r.t, "one"))
	add(smallPackage(r.t, "two"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		name, file, isArchive := strings.Cut(request.URL.Path[1:], "/-/")
		if isArchive {
			_, _ = w.Write(archives[name][strings.TrimSuffix(strings.TrimPrefix(file, name+"-"), ".tgz")])
			return
		}
		versions, latest := map[string]any{}, ""
		for version, archive := range archives[name] {
			var manifest map[string]any
			must(r.t, json.Unmarshal(manifestIn(r.t, archive), &manifest))
			sum := sha512.Sum512(archive)
			manifest["dist"] = map[string]string{
				"tarball": fmt.Sprintf("http://%s/%s/-/%[2]s-%s.tgz", request.Host, name, version), "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
			}
			versions[version], latest = manifest, version
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, toJSON(map[string]any{"name": name, "versions": versions, "dist-tags": map[string]string{"latest": latest}}))
	}))
	r.t.Cleanup(server.Close)
	return server.URL
}

func smallPackage(t testing.TB, name string) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	must(t, files.AddFS(fstest.MapFS{
		"package/package.json": {Data: []byte(`{"name": "` + name + `", "version": "1.0.0"}`), Mode: 0o644}, "package/index.js": {Data: []byte("module.exports = 1"), Mode: 0o644},
	}))
	must(t, errors.Join(files.Close(), zipped.Close()))
	return archive.Bytes()
}

func manifestIn(t testing.TB, archive []byte) []byte {
	t.Helper()
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	must(t, err)
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		must(t, err)
		if header.Name == "package/package.json" {
			manifest, err := io.ReadAll(files)
			must(t, err)
			return manifest
		}
	}
}
