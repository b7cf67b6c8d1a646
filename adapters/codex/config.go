package codex

// config is the config.toml of the run's own CODEX_HOME.
type config struct {
	Model        string `toml:"model,omitempty"`
	Effort       string `toml:"model_reasoning_effort,omitempty"`
	Instructions string `toml:"developer_instructions,omitempty"`
	Provider     string `toml:"model_provider"`
	LoginStore   string `toml:"cli_auth_credentials_store"`
	Approvals    string `toml:"approval_policy"`
	WebSearch    string `toml:"web_search"`
	LoginShell   bool   `toml:"allow_login_shell"`
	Permissions  string `toml:"default_permissions"`
	// Workspace is as in preferences.
	Workspace any `toml:"forced_chatgpt_workspace_id,omitempty"`

	Providers map[string]provider  `toml:"model_providers"`
	Profiles  map[string]profile   `toml:"permissions,omitempty"`
	Servers   map[string]mcpServer `toml:"mcp_servers,omitempty"`
	Windows   *windowsConfig       `toml:"windows,omitempty"`
	Features  map[string]bool      `toml:"features"`
	Analytics toggle               `toml:"analytics"`
	Agents    toggle               `toml:"agents"`
	Skills    skills               `toml:"skills"`
	Shell     shellEnvironment     `toml:"shell_environment_policy"`
	Hooks     *hooks               `toml:"hooks,omitempty"`
}

type toggle struct {
	Enabled bool `toml:"enabled"`
}

type provider struct {
	Name           string            `toml:"name"`
	BaseURL        string            `toml:"base_url,omitempty"`
	WireAPI        string            `toml:"wire_api"`
	KeyVariable    string            `toml:"env_key,omitempty"`
	UsesLogin      bool              `toml:"requires_openai_auth"`
	RequestRetries int               `toml:"request_max_retries"`
	StreamRetries  int               `toml:"stream_max_retries"`
	HeaderFromEnv  map[string]string `toml:"env_http_headers,omitempty"`
	Query          map[string]string `toml:"query_params,omitempty"`
	Command        *tokenCommand     `toml:"auth,omitempty"`
}

// tokenCommand prints a provider's token.
type tokenCommand struct {
	Program   string   `toml:"command"`
	Args      []string `toml:"args,omitempty"`
	TimeoutMs int      `toml:"timeout_ms,omitzero"`
	RefreshMs int      `toml:"refresh_interval_ms,omitzero"`
}

// profile is a sandbox policy. Of its paths, the longest that matches applies.
type profile struct {
	Filesystem map[string]string `toml:"filesystem"`
	Network    toggle            `toml:"network"`
}

type mcpServer struct {
	Command        string            `toml:"command,omitempty"`
	Args           []string          `toml:"args,omitempty"`
	URL            string            `toml:"url,omitempty"`
	Pass           []string          `toml:"env_vars,omitempty"`
	StartupSeconds float64           `toml:"startup_timeout_sec"`
	CallSeconds    float64           `toml:"tool_timeout_sec"`
	Required       bool              `toml:"required"`
	Approval       string            `toml:"default_tools_approval_mode"`
	Env            map[string]string `toml:"env,omitempty"`
}

type skills struct {
	Listed bool `toml:"include_instructions"`
	// Bundled are Codex's own skills, which are about tools that an episode lacks.
	Bundled toggle `toml:"bundled"`
}

type shellEnvironment struct {
	Exclude []string          `toml:"exclude"`
	Set     map[string]string `toml:"set,omitempty"`
}

type windowsConfig struct {
	Sandbox string `toml:"sandbox"`
}
