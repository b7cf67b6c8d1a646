package sandbox

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
)

// The lists here only spare a run from downloading again what the user has. A tool that they do not name starts with an
// empty cache and its default settings. A tool's whole home is never listed, since that is where it keeps its login.

// baseDirs is where the XDG specification has programs keep their files.
type baseDirs struct{ cache, config, data, state string }

func baseDirsOf(env map[string]string) baseDirs {
	at := func(variable, name string) string { return cmp.Or(env[variable], below(env["HOME"], name)) }
	return baseDirs{at("XDG_CACHE_HOME", ".cache"), at("XDG_CONFIG_HOME", ".config"), at("XDG_DATA_HOME", ".local/share"), at("XDG_STATE_HOME", ".local/state")}
}

func (d baseDirs) all() []string { return []string{d.cache, d.config, d.data, d.state} }

// knownTools lists the package caches, the installed toolchains and the settings of the usual tools.
func knownTools(env map[string]string) (found []place) {
	home, xdg := env["HOME"], baseDirsOf(env)
	at := func(variable, dir, name string) string { return cmp.Or(env[variable], below(dir, name)) }
	add := func(u use, dir, names string) {
		base := resolve(dir)
		for name := range strings.FieldsSeq(names) {
			// A tool that has no cache here yet may still make one.
			if at := base.below(name); !at.missing || u == cache {
				found = append(found, place{resolvedPath: at, named: filepath.Join(dir, name), use: u})
			}
		}
	}
	seeded := func(dir string, parts ...string) {
		p := placeOf(dir, cache)
		p.seed = parts
		found = append(found, p)
	}
	goPath, _, _ := strings.Cut(at("GOPATH", home, "go"), string(filepath.ListSeparator))
	cargo, gradle := at("CARGO_HOME", home, ".cargo"), at("GRADLE_USER_HOME", home, ".gradle")

	add(readOnly, home, `.rustup .pyenv .rbenv .nodenv .goenv .asdf .volta .sdkman/candidates .jdks .virtualenvs .conda/envs .local/lib .nix-profile
		.gem/ruby .dotnet/tools .pub-cache/hosted .ghcup .opam .terminfo .fonts sdk .gradle/init.d`)
	add(readOnly, xdg.data, "mise/installs uv/python uv/tools pipx/venvs virtualenvs hatch/env gem/ruby pnpm/.tools fonts")
	add(readOnly, xdg.cache, "ms-playwright Cypress puppeteer selenium pypoetry/virtualenvs huggingface/hub")
	add(readOnly, xdg.state, "mise/trusted-configs")

	add(cache, home, ".npm .yarn/berry .bun/install/cache .m2/wrapper .ivy2/cache .sbt/boot .nuget/packages .bundle/cache .hex/packages .ccache")
	add(cache, xdg.cache, `go-build golangci-lint staticcheck gopls goimports node-gyp typescript prisma yarn pnpm deno pip pip-tools uv black pylint
		pipenv pdm pypoetry/cache pypoetry/artifacts sccache ccache coursier composer gem zig bazelisk`)
	add(cache, xdg.data, "virtualenv NuGet")
	add(cache, pnpmStore(env), ".")
	add(cache, gradle, "caches wrapper jdks")
	add(cache, goPath, "pkg/sumdb")
	add(cache, env["CARGO_TARGET_DIR"], ".")
	add(cache, env["GOTMPDIR"], ".")
	add(cache, env["GOCOVERDIR"], ".")
	seeded(at("GOMODCACHE", goPath, "pkg/mod"), "cache/download")
	seeded(below(cargo, "registry"), "cache", "index")
	seeded(below(cargo, "git"), "db")
	seeded(at("PRE_COMMIT_HOME", xdg.cache, "pre-commit"), "db.db") // It names the user's copies of the hooks, which can be read.
	seeded(below(home, ".m2/repository"), ".")
	seeded(at("COREPACK_HOME", xdg.cache, "node/corepack"), ".")

	add(settingsFile, home, `.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .condarc .gemrc .bundle/config .m2/settings.xml .m2/toolchains.xml
		.nuget/NuGet/NuGet.Config .tool-versions .python-version .nvmrc .asdfrc .editorconfig .bazelrc`)
	add(settingsFile, xdg.config, "pip/pip.conf uv/uv.toml pnpm/rc pnpm/config.yaml pypoetry/config.toml mise/config.toml go/telemetry/mode")
	add(settingsFile, cargo, "config config.toml")
	add(settingsFile, gradle, "gradle.properties init.gradle")
	for _, file := range []string{goEnvFile(env), env["NPM_CONFIG_USERCONFIG"], env["npm_config_userconfig"], env["PIP_CONFIG_FILE"]} {
		add(settingsFile, file, ".")
	}
	configs, others := inspect.UserFiles(home, xdg.config, env["GIT_CONFIG_GLOBAL"])
	for _, file := range configs {
		add(settingsFile, file, ".")
	}
	for _, file := range others {
		add(readOnly, file, ".")
	}
	return found
}

// goEnvFile is where "go env -w" writes.
func goEnvFile(env map[string]string) string {
	return cmp.Or(env["GOENV"], below(baseDirsOf(env).config, "go/env"))
}

// toolEnv is the process's environment, with the places that "go env -w" has set.
func (p *planner) toolEnv() map[string]string {
	env := map[string]string{}
	if file := resolve(goEnvFile(p.Env)); p.trusts(file) && !withinAny(file.path, p.agentWritable) {
		for line := range strings.Lines(string(inspect.ReadStart(file.path, false, maxSettings))) {
			if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.HasPrefix(name, "GO") && filepath.IsAbs(value) {
				env[name] = value
			}
		}
	}
	maps.Copy(env, p.Env)
	return env
}
