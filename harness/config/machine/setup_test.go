package machine

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// tiny bills its key if it gets one, and otherwise its usual payer.
type tiny struct {
	adapters.Adapter
	traits adapters.Traits
	usual  settings.Payer
}

func (a tiny) Traits() adapters.Traits { return a.traits }

func (a tiny) Bill(agent settings.Agent, model string, env map[string]string) adapters.Bill {
	bill := adapters.Bill{Payer: a.usual, Model: model, Endpoint: agent.BaseURL}
	if len(a.traits.Keys) == 0 {
		bill.Payer = cmp.Or(a.usual, agent.Billing)
	} else if env[a.traits.Keys[0]] != "" {
		bill.Payer = settings.APIKey
	}
	return bill
}

var registry = adapters.Registry{
	tiny{usual: settings.Subscription, traits: adapters.Traits{Name: "alpha", Program: "alpha", Install: "get alpha",
		Variables: []string{"ALPHA_*"}, Keys: []string{"ALPHA_API_KEY"}, ReportsCost: true, StopsAtCost: true, ReportsTokens: true}},
	tiny{traits: adapters.Traits{Name: "beta", Program: "beta", Install: "get beta",
		Variables: []string{"BETA_*"}, Keys: []string{"BETA_API_KEY"}, ReportsTokens: true}},
	tiny{traits: adapters.Traits{Name: "mute", Program: "mute"}},
	tiny{usual: settings.APIKey, traits: adapters.Traits{Name: "metered", Program: "alpha"}},
}

// machine has every program installed, and the given variables.
func machine(t *testing.T, variables ...string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"alpha", "beta", "mute"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return proc.Variables(append(variables, "PATH="+dir))
}

// runOn gives the roles, in order, to agents named after their kinds.
func runOn(kinds ...string) settings.Settings {
	s := settings.Settings{Roles: map[episode.Role]settings.Role{}, Agents: map[string]settings.Agent{}}
	for i, kind := range kinds {
		s.Roles[episode.Roles()[i]] = settings.Role{Choice: settings.Choice{Agent: kind}}
		s.Agents[kind] = settings.Agent{Kind: kind}
	}
	return s
}

func billed(kind string, billing settings.Payer) settings.Settings {
	s := runOn(kind)
	s.Agents[kind] = settings.Agent{Kind: kind, Billing: billing}
	return s
}

func bind(t *testing.T, s settings.Settings, costChosen bool, env map[string]string) settings.Settings {
	t.Helper()
	s, err := Bind(s, costChosen, registry, env)
	equal(t, err, nil)
	return s
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func says(t *testing.T, lines []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(lines, "\n"), want) {
		t.Errorf("%q does not say %q", lines, want)
	}
}

func TestEachAgentGetsItsOwnVariablesAndNoSecretIsStored(t *testing.T) {
	env := machine(t, "ALPHA_API_KEY=planted1", "ALPHA_REGION=eu", "BETA_API_KEY=planted2", "DB=planted3",
		"TRACKER=planted4", "GH_TOKEN=planted5", "HTTPS_PROXY=http://me:planted6@proxy", "EDITOR=vi")
	given := runOn("alpha", "beta")
	given.Pass = []string{"DB"}
	given.MCP = []settings.MCPServer{{Name: "tracker", Pass: []string{"TRACKER", "UNSET"}, Roles: []episode.Role{episode.Executor}}}
	s := bind(t, given, false, env)

	equal(t, s.Agents["alpha"].Argv, []string{filepath.Join(env["PATH"], "alpha")})
	equal(t, s.Env, settings.Environment{Values: map[string]string{"PATH": env["PATH"]}, Secrets: []string{"DB", "HTTPS_PROXY"}})
	equal(t, s.Agents["alpha"].Env, settings.Environment{Values: map[string]string{"ALPHA_REGION": "eu"}, Secrets: []string{"ALPHA_API_KEY"}})
	equal(t, s.Agents["beta"].Env, settings.Environment{Secrets: []string{"BETA_API_KEY", "TRACKER"}})
	equal(t, Withheld(s, env), []string{"GH_TOKEN"})
	equal(t, Drift(s, registry, env), nil)
	equal(t, given.Agents, runOn("alpha", "beta").Agents)
	says(t, Notes(s, registry, nil), "tracker needs UNSET")
	says(t, Notes(s, registry, nil), "knows no price for the model of agent beta")
	if stored, err := json.Marshal(s); err != nil || strings.Contains(string(stored), "planted") {
		t.Errorf("stored %s, %v", stored, err)
	}

	s.Roles = runOn("beta", "alpha").Roles
	s, err := BindNew(s, registry, env)
	equal(t, err, nil)
	equal(t, s.Agents["alpha"].Env.Secrets, []string{"ALPHA_API_KEY", "TRACKER"})
	equal(t, s.Agents["beta"].Env.Secrets, []string{"BETA_API_KEY"})
}

func TestASubscribersStrayKeyIsAnnouncedOrWithheld(t *testing.T) {
	env := machine(t, "ALPHA_API_KEY=k")
	s := bind(t, runOn("alpha"), false, env)
	says(t, Notes(s, registry, nil), "alpha is paid for by an API key (ALPHA_API_KEY)")
	says(t, Notes(s, registry, nil), "Cost cap: 50 USD")

	s = bind(t, billed("alpha", settings.Subscription), false, env)
	given, _ := agentenv.Resolve(env, s.Env, s.Agents["alpha"].Env)
	equal(t, given, map[string]string{"PATH": env["PATH"]})
	equal(t, Notes(s, registry, nil), []string{"Agent alpha is paid for by a subscription.", "Cost cap: none."})
	equal(t, Withheld(s, env), []string{"ALPHA_API_KEY"})
	equal(t, Drift(s, registry, env), nil)
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	with := func(s settings.Settings, change func(*settings.Settings)) settings.Settings { change(&s); return s }
	for want, s := range map[string]settings.Settings{
		"set BETA_API_KEY":            billed("beta", settings.APIKey),
		"would still bill an API key": billed("metered", settings.Subscription),
		"would hand it ALPHA_API_KEY": with(billed("alpha", settings.Subscription), func(s *settings.Settings) { s.Pass = []string{"ALPHA_*"} }),
		"mute reports no cost":        with(runOn("mute"), func(s *settings.Settings) { s.Budget.CostUSD = 5 }),
		"mute reports no tokens":      with(runOn("beta", "mute"), func(s *settings.Settings) { s.Budget.Tokens = 5 }),
		"`get beta`":                  with(runOn("beta"), func(s *settings.Settings) { s.Agents["beta"] = settings.Agent{Kind: "beta", Argv: []string{"absent"}} }),
		`kind "gamma"`:                runOn("gamma"),
	} {
		if _, err := Bind(s, true, registry, machine(t, "ALPHA_API_KEY=k")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhatIsNotKnownToBeFreeIsCapped(t *testing.T) {
	for _, c := range []struct {
		agent settings.Agent
		cap   float64
		note  string
	}{
		{settings.Agent{Kind: "beta"}, 50, "estimated at 10 and 50 USD"},
		{settings.Agent{Kind: "beta", BaseURL: "http://127.0.0.1:4000/v1"}, 50, "is not known"},
		{settings.Agent{Kind: "beta", BaseURL: "http://localhost:11434/v1"}, 0, "local model"},
		{settings.Agent{Kind: "beta", BaseURL: "http://gpu:8000", Billing: settings.Local}, 0, "local model"},
		{settings.Agent{Kind: "alpha"}, 0, "a subscription"},
		{settings.Agent{Kind: "mute"}, 0, "No cap can see what agent beta spends"},
	} {
		s := runOn("beta")
		s.Agents["beta"] = c.agent
		s = bind(t, s, false, machine(t))
		equal(t, s.Budget.CostUSD, c.cap)
		says(t, Notes(s, registry, nil), c.note)
	}
}

func TestAChosenCapNeedsOnlyTokens(t *testing.T) {
	s := runOn("beta")
	s.Budget.CostUSD = 5
	equal(t, bind(t, s, true, machine(t, "BETA_API_KEY=k")).Budget, settings.Budget{CostUSD: 5})
}

func TestALaterKeyBringsTheDefaultCapUnlessNoCapWasChosen(t *testing.T) {
	for chosen, want := range map[bool]settings.Budget{false: {CostUSD: 50, CostByDefault: true}, true: {}} {
		env := machine(t)
		s := bind(t, runOn("alpha"), chosen, env)
		equal(t, s.Budget.CostUSD, 0)
		env["ALPHA_API_KEY"], env["BETA_API_KEY"] = "k", "k"
		says(t, Drift(s, registry, env), "alpha is to be paid for by a subscription, and with these variables it would be by an API key")

		rebound, err := Rebind(s, registry, env)
		equal(t, err, nil)
		equal(t, rebound.Budget, want)
		equal(t, Drift(rebound, registry, env), nil)

		s.Agents["beta"] = settings.Agent{Kind: "beta", Argv: []string{filepath.Join(env["PATH"], "beta")}, Payer: Unbound}
		amended, err := BindNew(s, registry, env)
		equal(t, err, nil)
		equal(t, amended.Budget, want)
		equal(t, amended.Agents["beta"].Payer, settings.APIKey)
		equal(t, amended.Agents["alpha"], s.Agents["alpha"])
	}
}

func TestBindNewGivesNoKeyToAnAgentThatIsAlreadyBound(t *testing.T) {
	env := machine(t)
	s := bind(t, runOn("beta"), false, env)
	env["BETA_API_KEY"] = "k"
	got, err := BindNew(s, registry, env)
	equal(t, err, nil)
	equal(t, got, s)
}

func TestDriftNamesEachLossAndRebindRepairsIt(t *testing.T) {
	then := machine(t, "ALPHA_API_KEY=k", "LANG=C")
	s := bind(t, runOn("alpha"), false, then)
	same := maps.Clone(then)
	same["ALPHA_API_KEY"], same["PATH"] = "rotated", "/elsewhere"
	equal(t, Drift(s, registry, same), nil)

	equal(t, os.Remove(s.Agents["alpha"].Argv[0]), nil)
	now := machine(t)
	reasons := Drift(s, registry, now)
	equal(t, len(reasons), 3)
	says(t, reasons, "ALPHA_API_KEY was set")
	says(t, reasons, "is gone")
	says(t, reasons, "would be by a subscription")

	s, err := Rebind(s, registry, now)
	equal(t, err, nil)
	equal(t, s.Agents["alpha"].Argv, []string{filepath.Join(now["PATH"], "alpha")})
	equal(t, s.Env.Values, now)
	equal(t, Drift(s, registry, now), nil)
}
