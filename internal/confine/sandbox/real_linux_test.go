//go:build realcli

package sandbox

import (
	"os"
	"strings"
	"testing"
)

// toolSite is a fresh account on which a probe of the tool, run outside the sandbox, succeeds.
func toolSite(t *testing.T, probe string) *site {
	t.Helper()
	s := newSite(t)
	s.canaries(secrets)
	s.dir(".local/state/vigil/work/r1/tmp")
	if toolchains := os.Getenv("RUSTUP_HOME"); toolchains != "" {
		s.Env["RUSTUP_HOME"] = toolchains // the scratch home has none
	}
	if out, err := s.command("sh", "-ec", probe).CombinedOutput(); err != nil {
		t.Skipf("not installed for a fresh account: %s: %s", probe, out)
	}
	return s
}

func (s *site) answers(script string) {
	const want = "answer 42"
	s.t.Helper()
	if out := s.works(script); !strings.Contains(out, want) || strings.Contains(strings.ToLower(out), "permission denied") {
		s.t.Errorf("got %q, want %q and no complaint", out, want)
	}
}

func TestRealNpmInstallsAndRuns(t *testing.T) {
	s := toolSite(t, "command -v npm")
	s.write("src/project/dep/package.json", `{"name": "dep", "version": "1.0.0"}`)
	s.write("src/project/dep/index.js", `module.exports = 6 * 7`)
	s.write("src/project/package.json", `{"name": "project", "scripts": {"test": "node -p \"'answer ' + require('dep')\""}}`)
	s.Env["npm_config_offline"], s.Env["npm_config_update_notifier"] = "true", "false"
	s.answers(`npm pack ./dep; npm install --no-audit ./dep-1.0.0.tgz; npm test; test -d ~/.npm/_cacache`)
}

func TestRealPipInstallsInAVenv(t *testing.T) {
	s := toolSite(t, "python3 -c 'import venv, ensurepip'")
	s.write("src/project/wheel/dep.py", "answer = 6 * 7\n")
	s.write("src/project/wheel/dep-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n")
	s.write("src/project/wheel/dep-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
	s.write("src/project/wheel/dep-1.0.dist-info/RECORD", "")
	s.answers(`python3 -m zipfile -c dep-1.0-py3-none-any.whl wheel/*; python3 -m venv .venv
		.venv/bin/pip install --no-index --disable-pip-version-check dep-1.0-py3-none-any.whl
		: >"$(.venv/bin/pip cache dir)/file"
		.venv/bin/python -c 'import dep; print("answer", dep.answer)'`)
}

func TestRealCargoFetchesAndBuilds(t *testing.T) {
	s := toolSite(t, "cargo --version; command -v cc")
	s.write("src/dep/Cargo.toml", "[package]\nname = \"dep\"\nversion = \"1.0.0\"\nedition = \"2021\"\n")
	s.write("src/dep/src/lib.rs", "pub const ANSWER: u8 = 6 * 7;\n")
	s.free("cd ../dep; git init -q; git add .; git commit -qm Start")
	s.write("src/project/Cargo.toml", "[package]\nname = \"project\"\nversion = \"1.0.0\"\nedition = \"2021\"\n"+
		"[dependencies]\ndep = { git = \"file://"+s.at("src/dep")+"\" }\n")
	s.write("src/project/src/main.rs", `fn main() { println!("answer {}", dep::ANSWER); }`)
	s.answers("cargo run; test -d ~/.cargo/git/checkouts")
}

func TestRealGoLinksAndRuns(t *testing.T) {
	s := toolSite(t, "command -v go")
	s.goModule("package main\n\nfunc main() { println(\"answer\", 6*7) }\n")
	s.answers("go run .")
}
