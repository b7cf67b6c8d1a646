package agentenv

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

func setting(names string) map[string]string {
	env := map[string]string{}
	for _, name := range strings.Fields(names) {
		env[name] = "x"
	}
	return env
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOnlyToolchainVariablesAreShared(t *testing.T) {
	const wanted = `PATH HOME LC_ALL https_proxy SSL_CERT_FILE GOFLAGS npm_config_registry PYTHONPATH CARGO_HOME JAVA_HOME GIT_AUTHOR_NAME`
	const unwanted = ` VIGIL_TOKEN VIGIL_HOME GITHUB_TOKEN GH_TOKEN GH_ENTERPRISE_TOKEN SSH_AUTH_SOCK AWS_ACCESS_KEY_ID
		GOOGLE_APPLICATION_CREDENTIALS OPENAI_API_KEY GIT_DIR GIT_INDEX_FILE GIT_CONFIG_COUNT BASH_ENV LD_PRELOAD OLDPWD
		NPM_CONFIG__AUTHTOKEN npm_config__auth npm_config_//host/:_authToken CARGO_REGISTRY_TOKEN YARN_NPM_AUTH_IDENT
		UV_PUBLISH_PASSWORD POETRY_PYPI_TOKEN_PYPI MAVEN_GPG_PASSPHRASE DATABASE_URL`
	equal(t, Shared(setting(wanted+unwanted), nil), settings.Environment{Values: setting(wanted)})
}

// A CLI that sees the variables of an outer agent refuses to start.
func TestStartedInsideAnAgentNoNestingVariableIsPassedOn(t *testing.T) {
	env := setting(`CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION_ID CODEX_SANDBOX
		CODEX_THREAD_ID GEMINI_CLI OPENCODE OPENCODE_PID CLAUDE_CODE_MAX_OUTPUT_TOKENS`)
	wide := []string{"CLAUDE*", "CODEX*", "GEMINI*", "OPENCODE*"}
	equal(t, Shared(env, nil), settings.Environment{})
	equal(t, Shared(env, wide), settings.Environment{Secrets: []string{"CLAUDE_CODE_MAX_OUTPUT_TOKENS"}})
	equal(t, Provider(env, adapters.Traits{Variables: wide}, ""), settings.Environment{Values: setting("CLAUDE_CODE_MAX_OUTPUT_TOKENS")})
}

func TestPassAdmitsRiskyVariablesOnlyByFullName(t *testing.T) {
	env := setting("GH_TOKEN GH_HOST GIT_DIR SSH_AUTH_SOCK VIGIL_TOKEN GOPATH")
	equal(t, Shared(env, []string{"G*", "V*", "SSH_AUTH_SOCK", "VIGIL_TOKEN"}),
		settings.Environment{Values: setting("GOPATH"), Secrets: []string{"GH_HOST", "SSH_AUTH_SOCK"}})
}

func TestAValueWithCredentialsIsKeptByName(t *testing.T) {
	for value, secret := range map[string]bool{
		"http://me:hunter2@proxy:3128":              true,
		"me:hunter2@proxy:3128":                     true,
		"socks5://me:hun/ter2@proxy":                true,
		"https://a.test,https://ghp_abc@b.test/mod": true,
		"-Xmx1g -Dhttp.proxyPassword=hunter2":       true,
		"https://a.test/simple?api_key=abc":         true,
		"caf\xe9":                                   true,
		"http://proxy:3128":                         false,
		"http://localhost:4873/@scope/pkg":          false,
		"ssh://git@a.test/repo":                     false,
		"/usr/bin:/opt/node@20/bin":                 false,
		"-mod=mod -tags=auth":                       false,
	} {
		got := Shared(map[string]string{"ALL_PROXY": value}, nil)
		if (len(got.Secrets) == 1) != secret || (len(got.Values) == 1) == secret {
			t.Errorf("%q gave %+v; want secret: %v", value, got, secret)
		}
	}
}

func TestProviderVariablesAreSplitAndASubscriptionGetsNoKey(t *testing.T) {
	traits := adapters.Traits{Variables: []string{"ACME_*"}, Keys: []string{"ACME_METER", "ACME_API_KEY"}}
	env := setting("ACME_METER ACME_OAUTH_TOKEN ACME_REGION OTHER_API_KEY PATH")
	env["ACME_API_KEY"] = ""
	values := setting("ACME_REGION")
	equal(t, Provider(env, traits, ""), settings.Environment{Values: values, Secrets: []string{"ACME_METER", "ACME_OAUTH_TOKEN"}})
	equal(t, Provider(env, traits, settings.Subscription), settings.Environment{Values: values, Secrets: []string{"ACME_OAUTH_TOKEN"}})
}

func TestResolveTakesValuesFromTheRunAndSecretsFromNow(t *testing.T) {
	env, missing := Resolve(map[string]string{"PATH": "/now", "KEY": "fresh", "EMPTY": "", "EXTRA": "x"},
		settings.Environment{Values: map[string]string{"PATH": "/then", "A": "1"}, Secrets: []string{"GONE", "KEY"}},
		settings.Environment{Values: map[string]string{"A": "2"}, Secrets: []string{"GONE", "EMPTY"}})
	equal(t, proc.Environ(env), []string{"A=2", "KEY=fresh", "PATH=/then"})
	equal(t, missing, []string{"EMPTY", "GONE"})
}

func TestWhatWindowsNeedsGetsThrough(t *testing.T) {
	system := []string{"COMSPEC=a", "PATH=b", "PATHEXT=c", "PROGRAMFILES(X86)=d", "SYSTEMROOT=e"}
	account := []string{"APPDATA=f", "LOCALAPPDATA=g", "USERPROFILE=h"}
	env := proc.Variables(slices.Concat(system, account, []string{"ONEDRIVE=i"}))
	equal(t, proc.Environ(System(env)), system)
	for _, pair := range slices.Concat(system, account, []string{"ONEDRIVE="}) {
		name, value, _ := strings.Cut(pair, "=")
		equal(t, Shared(env, nil).Values[name], value)
	}
}
