package agentenv

import (
	"slices"
	"strings"
)

var windowsSystem = strings.Fields(`SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS NUMBER_OF_PROCESSORS PROCESSOR_*
	PROGRAMDATA PROGRAMFILES* PROGRAMW6432 COMMONPROGRAMFILES* COMMONPROGRAMW6432 ALLUSERSPROFILE PUBLIC COMPUTERNAME PSMODULEPATH`)

// toolchain is what builds and tests need. Names are compared in upper case,
// since proxies and npm are configured in either.
var toolchain = slices.Concat(
	// The account, the locale and the terminal.
	strings.Fields(`PATH HOME USER LOGNAME SHELL TMPDIR TZ TZDIR LANG LANGUAGE LC_* LOCALE_ARCHIVE
		TERM COLORTERM NO_COLOR CI SOURCE_DATE_EPOCH __CF_USER_TEXT_ENCODING
		XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS XDG_CACHE_HOME XDG_STATE_HOME`),
	// The same on Windows, with Git Bash and Visual Studio's tools.
	windowsSystem,
	strings.Fields(`USERPROFILE USERNAME USERDOMAIN HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA TEMP TMP MSYSTEM
		INCLUDE LIB LIBPATH VSINSTALLDIR VCINSTALLDIR VCTOOLS* VSCMD_* VISUALSTUDIOVERSION WINDOWSSDK* UCRTVERSION UNIVERSALCRTSDKDIR`),
	// Proxies and CA bundles.
	strings.Fields(`HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR
		CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NIX_SSL_CERT_FILE GIT_SSL_CAINFO GIT_SSL_CAPATH`),
	// Who makes a commit.
	strings.Fields(`GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL`),
	// Go, by name: GO* would take in GOOGLE_*.
	strings.Fields(`GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOTMPDIR GOENV GOFLAGS GOWORK GOTOOLCHAIN
		GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE GOVCS GO111MODULE GOOS GOARCH GOAMD64 GOARM
		GOARM64 GOEXPERIMENT GOFIPS140 GODEBUG GOMAXPROCS GOMEMLIMIT GOGC GORACE GOCOVERDIR CGO_*`),
	// JavaScript.
	strings.Fields(`NODE_ENV NODE_PATH NODE_OPTIONS NODE_EXTRA_CA_CERTS NODE_USE_ENV_PROXY NODE_USE_SYSTEM_CA
		NPM_CONFIG_* YARN_* PNPM_* COREPACK_* NVM_* FNM_* VOLTA_HOME BUN_* DENO_DIR DENO_INSTALL DENO_CERT
		PLAYWRIGHT_BROWSERS_PATH`),
	// Python.
	strings.Fields(`PYTHON* PIP_* PIPX_* PIPENV_* PYENV_* PYTEST_ADDOPTS PRE_COMMIT_HOME POETRY_* UV_* VIRTUAL_ENV CONDA_* MAMBA_*`),
	// Rust.
	strings.Fields(`CARGO_* RUSTUP_* RUST_* RUSTC RUSTC_WRAPPER RUSTFLAGS RUSTDOCFLAGS`),
	// The JVM and Android.
	strings.Fields(`JAVA_* JDK_* _JAVA_OPTIONS CLASSPATH MAVEN_* M2_HOME GRADLE_* SBT_OPTS KOTLIN_HOME SDKMAN_*
		ANDROID_HOME ANDROID_SDK_ROOT ANDROID_NDK_HOME ANDROID_NDK_ROOT`),
	// C and C++.
	strings.Fields(`CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH
		LIBRARY_PATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH PKG_CONFIG* CMAKE_* CCACHE_*
		VCPKG_ROOT CONAN_HOME SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET`),
	// Other languages. BUNDLE_* is left out: Bundler keeps logins under host names.
	strings.Fields(`GEM_HOME GEM_PATH RUBYLIB RUBYOPT RBENV_* BUNDLE_PATH BUNDLE_GEMFILE PERL5LIB DOTNET_*
		NUGET_PACKAGES COMPOSER_HOME MIX_HOME MIX_ENV HEX_HOME PUB_CACHE FLUTTER_ROOT R_LIBS* JULIA_DEPOT_PATH`),
	// Version and package managers.
	strings.Fields(`ASDF_* MISE_* HOMEBREW_PREFIX HOMEBREW_CELLAR HOMEBREW_REPOSITORY NIX_PATH NIX_PROFILES
		NIX_CC NIX_CFLAGS_COMPILE NIX_LDFLAGS`),
)

// byNameOnly is what no wildcard admits: the means to write to a remote, and
// what would point git at another repository or run code in every shell.
var byNameOnly = strings.Fields(`GITHUB_TOKEN GITHUB_ENTERPRISE_TOKEN GH_TOKEN GH_ENTERPRISE_TOKEN
	SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS GIT_ASKPASS GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_PREFIX GIT_CONFIG*
	BASH_ENV ENV BASH_FUNC_* LD_PRELOAD DYLD_INSERT_LIBRARIES PWD OLDPWD`)

// nestingEndings are those of the variables that an agent CLI sets for its own
// children. A CLI that inherits one may refuse to start, or join that session.
var nestingEndings = strings.Fields(`_ENTRYPOINT _SSE_PORT _SESSION _SESSION_ID _THREAD_ID _EXECPATH _PID _CLI
	_SANDBOX _SANDBOX_NETWORK_DISABLED`)

func isToolchain(name string) bool {
	return Matches(toolchain, strings.ToUpper(name)) && !SecretName(name)
}

func marksNesting(name string) bool {
	isProductName := strings.HasSuffix(name, "CODE") && !strings.Contains(name, "_")
	return isProductName || slices.ContainsFunc(nestingEndings, func(end string) bool { return strings.HasSuffix(name, end) })
}

// Harmless leaves out the variables that only the user's own pass list may name.
func Harmless(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return Matches(byNameOnly, name) })
}

// Reserved reports whether a variable is vigil's own, which no list can pass on.
func Reserved(name string) bool { return strings.HasPrefix(name, "VIGIL_") }

// admits is Matches, except that the risky variables must be named in full.
func admits(patterns []string, name string) bool {
	if Reserved(name) {
		return false
	}
	risky := Matches(byNameOnly, name) || marksNesting(name)
	return slices.Contains(patterns, name) || (Matches(patterns, name) && !risky)
}

// Matches reports whether name is among patterns, where a trailing * matches any ending.
func Matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

var desktop = strings.Fields(`DISPLAY XAUTHORITY WAYLAND_DISPLAY XDG_RUNTIME_DIR XDG_SESSION_TYPE XDG_CURRENT_DESKTOP DBUS_SESSION_BUS_ADDRESS`)

// Desktop picks the variables that lead a program to the screen. They are addresses, not secrets.
func Desktop(env map[string]string) map[string]string {
	picked := map[string]string{}
	for _, name := range desktop {
		if env[name] != "" {
			picked[name] = env[name]
		}
	}
	return picked
}
