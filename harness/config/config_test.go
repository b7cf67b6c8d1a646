package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestWhoPlaysEachRole(t *testing.T) {
	const split = "[run]\nmodel='m'\neffort='HIGH'\n[roles.executor]\nagent='beta'\n"
	const allBeta = "--manager-agent beta --executor-agent beta --auditor-agent beta --reporter-agent beta"
	for name, c := range map[string]struct {
		sources
		want string
	}{
		"the first installed":            {sources{}, "claude claude claude claude"},
		"one whose argv is missing":      {sources{user: "agents.claude.argv=['absent']"}, "beta beta beta beta"},
		"no model crosses agents":        {sources{user: split}, "claude:m:high beta claude:m:high claude:m:high"},
		"a flag beats a file's role":     {sources{user: split, flags: "--agent Claude-Code"}, "claude:m:high claude:m:high claude:m:high claude:m:high"},
		"another agent drops the model":  {sources{user: split, variables: "VIGIL_AGENT=gamma"}, "gamma gamma gamma gamma"},
		"--model is for the main agent":  {sources{user: split, flags: "--model n"}, "claude:n:high beta claude:n:high claude:n:high"},
		"or for the only agent":          {sources{flags: allBeta + " --model n"}, "beta:n beta:n beta:n beta:n"},
		"a role's model stays behind":    {sources{user: split + "model='b'", flags: "--agent gamma --auditor-agent beta"}, "gamma gamma beta gamma"},
		"a role's model finds its agent": {sources{user: split, flags: "--executor-model b"}, "claude:m:high beta:b claude:m:high claude:m:high"},
		"layers, then roles": {sources{user: "roles.manager.model='u'", project: "run.model='p'\nroles.auditor.effort='low'", variables: "VIGIL_MODEL=v", flags: "--reporter-model f"},
			"claude:v claude:v claude:v:low claude:f"},
		"an agent's own defaults": {sources{user: "[RUN]\nAgent='Mine'\n[agents.MINE]\nkind='Beta'\nmodel='own'", flags: "--manager-model m"}, "mine:m mine:own mine:own mine:own"},
		"fallbacks": {sources{user: "agents.beta.model='b'\n[roles.manager]\nfallback=['claude','BETA','gamma:x/y:8b','beta']"},
			"claude>beta:b>gamma:x/y:8b claude claude claude"},
	} {
		t.Run(name, func(t *testing.T) {
			config := c.load(t)
			equal(t, castOf(config.Settings), c.want)
			equal(t, config.Warnings, nil)
		})
	}
}

func TestAModelThatReachesNoRoleIsWarnedOf(t *testing.T) {
	config := sources{flags: "--model m --manager-agent beta --executor-agent beta --auditor-agent beta --reporter-agent gamma"}.load(t)
	equal(t, len(config.Warnings), 1)
	equal(t, slices.Sorted(maps.Keys(config.Settings.Agents)), []string{"beta", "gamma"})
}

func TestLayers(t *testing.T) {
	config := sources{
		user:      "[run]\nmax_rounds=40\nmax_tokens=1_000\nmax_cost=90\nchecks=['a','b']\nmode='Full_Access'\n[retry]\nmax_total_seconds=7",
		project:   "[run]\nmax_rounds=30\nmax_tokens=900\nmax_cost=80\nchecks=['b','c']",
		variables: "VIGIL_MAX_ROUNDS=50 VIGIL_MAX_TOKENS=2000 VIGIL_MAX_DURATION=2d VIGIL_PROVIDER_RETRY_CAP_SECONDS=0.25 VIGIL_PROVIDER_RETRY_MAX_ATTEMPTS=0",
		flags:     "--max-rounds 60 --check d,e --check a --until 7am --auditor-timeout 1800",
	}.load(t)
	s := config.Settings
	equal(t, s.Budget, settings.Budget{Rounds: 60, Tokens: 2000, CostUSD: 80, DailyUSD: 200, Duration: 48 * time.Hour, Until: now.Add(9 * time.Hour)})
	equal(t, s.Checks, []string{"a", "b", "c", "d,e"})
	equal(t, s.Mode, settings.FullAccess)
	equal(t, s.Roles[episode.Auditor].Timeout, 30*time.Minute)
	equal(t, s.Retry, settings.Retry{Base: time.Second / 4, Cap: time.Second / 4, MaxTotal: 7 * time.Second, MaxResetWait: 12 * time.Hour, FallbackAfter: 5 * time.Minute})
	equal(t, len(config.Files), 2)
	equal(t, sources{flags: "--max-cost 0"}.load(t).CostChosen, true)
	equal(t, sources{}.load(t).CostChosen, false)
}

func TestAgentsAndServersAreDefined(t *testing.T) {
	in := sources{flags: "--agent mine --auditor-agent claude --reporter-agent beta", user: `
run.billing = "subscription"
agents.mine = { kind = "command", argv = ["bin/mine", "--quiet"], billing = "auto" }
agents.claude_code = { argv = ["~/claude"], base_url = "http://127.0.0.1:8099" }
agents.beta = { billing = "API-Key", price = { input = 2, output = 8, cache_read = 0 } }
mcp.Tracker = { command = "t", args = ["-v"], env = { PORT = 80 }, pass = ["T_TOKEN"] }
mcp.docs = { url = "https://docs.test/mcp", roles = ["Manager"] }
mcp.off = { command = "o", roles = [] }`}.input(t)
	config, err := Load(in)
	equal(t, err, nil)
	equal(t, config.Settings.Agents, map[string]settings.Agent{
		"mine":   {Kind: "command", Argv: []string{filepath.Join(filepath.Dir(config.Files[0]), "bin/mine"), "--quiet"}},
		"claude": {Kind: "claude", Argv: []string{filepath.Join(in.Env["HOME"], "claude")}, BaseURL: "http://127.0.0.1:8099", Billing: settings.Subscription},
		"beta":   {Kind: "beta", Billing: settings.APIKey, Price: &episode.Price{Input: 2, Output: 8, CacheWrite: 2}},
	})
	equal(t, config.Settings.MCP, []settings.MCPServer{
		{Name: "tracker", Command: "t", Args: []string{"-v"}, Env: map[string]string{"PORT": "80"}, Pass: []string{"T_TOKEN"}, Roles: []episode.Role{episode.Executor, episode.Auditor}, Own: true},
		{Name: "docs", URL: "https://docs.test/mcp", Roles: []episode.Role{episode.Manager}, Own: true},
	})
}

func TestIsolation(t *testing.T) {
	type isolation = settings.Isolation
	on := isolation{On: true}
	const skills = "run.claude_allowed_skills=['a','b']\n"
	for _, c := range []struct {
		sources
		claude, beta isolation
	}{
		{sources{user: "run.claude_allowed_skills=[]"}, isolation{}, isolation{}},
		{sources{flags: "--claude-isolation"}, on, isolation{}},
		{sources{user: "run.isolation=true\nagents.second.isolation=false"}, isolation{}, on},
		{sources{user: "agents.beta.isolation=false", project: "run.isolation=true"}, on, on},
		{sources{user: skills, flags: "--claude-allowed-plugin p@m"}, isolation{On: true, Plugins: []string{"p@m"}, Skills: []string{"a", "b"}}, isolation{}},
		{sources{user: skills, flags: "--claude-isolation=false"}, isolation{}, isolation{}},
		{sources{user: skills, project: "run.claude_allowed_skills=['b']"}, isolation{On: true, Skills: []string{"b"}}, isolation{}},
		{sources{project: skills}, isolation{On: true, Skills: []string{"a", "b"}}, isolation{}},
		{sources{project: skills, flags: "--claude-isolation"}, on, isolation{}},
	} {
		c.user += "\nagents.second.kind='claude'"
		c.flags += " --agent second --auditor-agent beta"
		agents := c.load(t).Settings.Agents
		equal(t, []isolation{agents["second"].Isolation, agents["beta"].Isolation}, []isolation{c.claude, c.beta})
	}
}

func TestErrorsNameThePlaceAndTheFix(t *testing.T) {
	for user, wants := range map[string][]string{
		"[run]\n\nmax_round = 3":                        {"config.toml:3: run.max_round:", `did you mean "max_rounds"`},
		"\ufeff[run]\r\nagent = 'cluade'\r\n":           {":2: run.agent:", `did you mean "claude"`},
		"run.agent = 'zed'":                             {"use beta, claude or gamma"},
		"run.agent = 'command'":                         {"set argv under [agents.command]"},
		"agent = 'beta'":                                {":1: agent:", "move it under [roles.NAME] or [run]"},
		"\n[role.executor]\nagent = 'beta'":             {":2: role:", `"roles"`},
		"[roles.exector]":                               {":1:", `"executor"`},
		"roles = 3":                                     {"is a number", "[roles.NAME]"},
		"[[mcp]]\nname = 'x'":                           {"is a list", "[mcp.NAME]"},
		"[run]\nchecks = 'go test'":                     {":2:", "is text", "brackets"},
		"[run]\nchecks = [\n'a',\n3]":                   {":2:", "item 2 is a number"},
		"run.checks = [' ']":                            {"empty check"},
		"run.keep_awake = 'maybe'":                      {"true or false"},
		"run.mode = 'readonly'":                         {`"read-only"`},
		"run.max_rounds = 0":                            {"1 or more"},
		"run.max_rounds = 2.5":                          {"whole number"},
		"run.max_tokens = 1e30":                         {"too large"},
		"run.max_cost = nan":                            {"not a number"},
		"run.max_cost = '1,50'":                         {"7.50"},
		"run.max_cost = -1":                             {"negative"},
		"run.check_timeout = 0":                         {"cannot be zero"},
		"run.model = '--yolo'":                          {"read as a flag"},
		`run.effort = "a\u001b[2J"`:                     {"control"},
		`"a\u001b\nb" = 1`:                              {"unknown key"},
		"roles.auditor.fallback = ['beta:-x']":          {"read as a flag"},
		"roles.auditor.escalate_to = 'beta'":            {"only the executor"},
		"roles.executor.escalate_to = ':big'":           {"names no agent"},
		"run.claude_allowed_skills = ['']":              {"omit the key or write []"},
		"run.claude_allowed_plugins = ['../x']":         {"is a path"},
		"[retry]\nbase = 1\nbase_seconds = 2":           {":3:", "same key as retry.base"},
		"[agents.claud]\nmodel = 'm'":                   {"no kind", "[agents.claude]"},
		"[agents.'../x']\nkind = 'beta'":                {"not a valid name"},
		"agents.beta.base_url = 'localhost:80'":         {"https://"},
		"agents.beta.price = { input = 1 }":             {"both rates"},
		"env.pass = ['*']":                              {"MYAPP_*"},
		"env.pass = ['VIGIL_TOKEN']":                    {"vigil's own"},
		"[mcp.x]\nargs = ['a']":                         {":2:", "a command or a url"},
		"[run]\nmax_duration = 30m\n":                   {":2:", "not valid TOML", "quotes"},
		"[run]\nmodel =\nagent = 'beta'\n":              {":2:", "not valid TOML"},
		"[run]\nmodel = “m”":                            {":2:", "curly"},
		"[run]\n# caf\xe9":                              {"config.toml: line 2", "UTF-8"},
		"a = " + strings.Repeat("{a=", 100_000):         {"more than 5000"},
		"a = ['''\n#''', " + strings.Repeat("[", 9999):  {"more than 5000"},
		strings.Repeat("# ==========\n", 999) + "a = 1": {":1000:"},
		"#" + strings.Repeat(" ", maxFileBytes) + "end": {"larger than 1 MB"},
	} {
		_, err := Load(sources{user: user}.input(t))
		fails(t, err, wants...)
	}
}

func TestASecretInAFileIsRefusedAndNotRepeated(t *testing.T) {
	for _, user := range []string{
		"agents.beta.base_url = 'https://me:planted@host'",
		"agents.beta.base_url = 'https://host/?key=planted'",
		"agents.beta.argv = ['beta', '--api-key=planted']",
		"mcp.x = { command = 'x', env = { API_TOKEN = 'planted' } }",
		"mcp.x = { command = 'x', env = { DB = 'postgres://me:planted@db' } }",
		"env.pass = ['KEY=planted']",
	} {
		_, err := Load(sources{user: user}.input(t))
		if err == nil || strings.Contains(err.Error(), "planted") || !strings.Contains(err.Error(), "your shell") {
			t.Errorf("%s: got %v", user, err)
		}
	}
}

func TestErrorsOutsideFiles(t *testing.T) {
	for want, s := range map[string]sources{
		`VIGIL_MAX_COST: "lots" is not a number`:                          {variables: "VIGIL_MAX_COST=lots"},
		`--max-cost: "NaN" is not a number`:                               {flags: "--max-cost=NaN"},
		`--max-cost: "" is not a number`:                                  {flags: "--max-cost="},
		"--max-rounds: 0 is not allowed; write a whole number, 1 or more": {flags: "--max-rounds 0"},
		"--executor-timeout: ":                                            {flags: "--executor-timeout soon"},
		"--claude-allowed-skill: ":                                        {flags: "--claude-allowed-skill="},
		"`get claude`":                                                    {variables: "PATH="},
		"/absent.toml: cannot read":                                       {variables: "VIGIL_CONFIG=/absent.toml"},
	} {
		_, err := Load(s.input(t))
		fails(t, err, want)
	}
}

func TestPaths(t *testing.T) {
	for want, env := range map[string]map[string]string{
		"/h/" + stateUnderHome: {"HOME": "/h", "XDG_STATE_HOME": "relative"},
		"/x/vigil":             {"XDG_STATE_HOME": "/x"},
		"/h/v":                 {"HOME": "/h", "XDG_STATE_HOME": "/x", "VIGIL_HOME": "~/v"},
	} {
		got, err := StateDir(env)
		equal(t, err, nil)
		equal(t, got, want)
	}
	got, _ := StateDir(map[string]string{"VIGIL_HOME": "state"})
	equal(t, filepath.IsAbs(got), true)
	_, err := StateDir(nil)
	fails(t, err, "set VIGIL_HOME")
	_, err = UserFile(nil)
	fails(t, err, "set HOME")
	_, err = Load(Input{Overrides: Overrides{}.With(AgentKey, "beta"), Registry: registry})
	equal(t, err, nil)
}
