package machine

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

func TestSecretsAreTheValuesWorthMasking(t *testing.T) {
	for variable, want := range map[string]string{
		"VIGIL_TOKEN=dashboard":                            "dashboard",
		"GH_TOKEN=withheld":                                "withheld",
		"AWS_SECRET_ACCESS_KEY=/Jalr9XUtnFEMI/K7MDENGbPxR": "/Jalr9XUtnFEMI/K7MDENGbPxR",
		"HTTPS_PROXY=http://me:pw@proxy":                   "http://me:pw@proxy",
		"JAVA_OPTS=-Dproxy.password=hunter22":              "hunter22",
		"CUSTOM_HEADERS=Authorization: Bearer abc123xyz":   "abc123xyz",
		"APP_OPAQUE=x7Kp2mQ9vL4t":                          "x7Kp2mQ9vL4t",
		"APP_PHRASE=correct-horse-battery-staple":          "correct-horse-battery-staple",
		"APP_HOOK=https://a.test/services/T0AB1/x7Kp2mQ9":  "https://a.test/services/T0AB1/x7Kp2mQ9",
		"APP_MODE=production":                              "",
		"APP_REGION=eu-central-1":                          "",
		"APP_LIMIT=1000000000":                             "",
		"APP_DATA=/usr/share/X11r6x":                       "",
		"APP_OUT=/srv9/build/out":                          "",
		"APP_API=http://localhost:8080/api/v1":             "",
		"APP_HOST=db.internal.example.com:5432":            "",
		"SSH_AUTH_SOCK=/tmp/ssh-Xk3j9/agent.12":            "",
		"AUTH_PROVIDER=keycloak":                           "",
		"GIT_CONFIG_KEY_0=credential.helper":               "",
		"PGPASSWORD=postgres":                              "",
		"UNRELATED=x7Kp2mQ9vL4t":                           "",
	} {
		env := proc.Variables([]string{variable})
		got := Secrets(settings.Settings{Env: agentenv.Shared(env, []string{"APP_*"})}, env)
		if want == "" && len(got) > 0 || want != "" && !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", variable, got, want)
		}
	}
}

func TestTheStandInTokenIsKeptByNameAndMissed(t *testing.T) {
	env := machine(t, "VIGIL_AGENT_GH_TOKEN=canary-token")
	bound, err := Bind(runOn("alpha"), false, registry, env)
	stored, _ := json.Marshal(bound)
	if err != nil || strings.Contains(string(stored), "canary-token") || !slices.Contains(Secrets(bound, env), "canary-token") {
		t.Fatalf("stored %s, %v", stored, err)
	}
	delete(env, "VIGIL_AGENT_GH_TOKEN")
	if got := Drift(bound, registry, env); len(got) != 1 || !strings.HasPrefix(got[0], "VIGIL_AGENT_GH_TOKEN was set") {
		t.Errorf("got %q", got)
	}
}

func TestAKeyReachesOnlyItsOwnAgentUnlessPassed(t *testing.T) {
	env := machine(t, "ALPHA_API_KEY=secret-a", "BETA_API_KEY=secret-b", "AWS_SECRET_ACCESS_KEY=secret-c", "GITHUB_TOKEN=secret-d", "UV_PUBLISH_TOKEN=secret-e")
	for pass, want := range map[string]string{"": "alpha:a beta:b mute: check:", "BETA_API_KEY": "alpha:ab beta:b mute:b check:b"} {
		s := runOn("alpha", "beta", "mute")
		s.Pass = strings.Fields(pass)
		bound, err := Bind(s, false, registry, env)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, name := range []string{"alpha", "beta", "mute", "check"} {
			given, _ := agentenv.Resolve(env, bound.Env, bound.Agents[name].Env)
			seen := name + ":"
			for _, pair := range proc.Environ(agentenv.Harden(given, env)) {
				_, letter, _ := strings.Cut(pair, "=secret-")
				seen += letter
			}
			got = append(got, seen)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("pass %q: got %q, want %q", pass, got, want)
		}
	}
}
