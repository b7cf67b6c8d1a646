package gemini

import (
	"encoding/json"
	"strings"
)

// cliSettings is the settings.json of the episode's own home. Every field that
// is never assigned switches something off.
type cliSettings struct {
	General struct {
		MaxAttempts int    `json:"maxAttempts"`
		AutoUpdate  bool   `json:"enableAutoUpdate"`
		Narration   bool   `json:"topicUpdateNarration"`
		Plan        toggle `json:"plan"`
	} `json:"general"`
	Privacy struct {
		Statistics bool `json:"usageStatisticsEnabled"`
	} `json:"privacy"`
	Billing struct {
		Overage string `json:"overageStrategy"`
	} `json:"billing"`
	Security struct {
		NoYolo bool `json:"disableYoloMode"`
		Auth   struct {
			Type string `json:"selectedType"`
		} `json:"auth"`
		Redaction redaction `json:"environmentVariableRedaction"`
	} `json:"security"`
	Advanced struct {
		IgnoreLocalEnv bool `json:"ignoreLocalEnv"`
	} `json:"advanced"`
	Experimental struct {
		Agents    bool `json:"enableAgents"`
		OwnChains bool `json:"dynamicModelConfiguration"`
	} `json:"experimental"`
	Tools struct {
		Core  []string `json:"core"`
		Shell struct {
			Interactive       bool `json:"enableInteractiveShell"`
			InactivitySeconds int  `json:"inactivityTimeout"`
		} `json:"shell"`
	} `json:"tools"`
	Context struct {
		FileName json.RawMessage `json:"fileName,omitempty"`
		// Directories are open to the file tools besides the workspace.
		Directories []string `json:"includeDirectories,omitempty"`
	} `json:"context"`
	Skills struct {
		Enabled  bool     `json:"enabled"`
		Disabled []string `json:"disabled,omitempty"`
	} `json:"skills"`
	HookSystem    toggle   `json:"hooksConfig"`
	Hooks         *hooks   `json:"hooks,omitempty"`
	AdminPolicies []string `json:"adminPolicyPaths"`
	UserPolicies  []string `json:"policyPaths"`
	Models        struct {
		Overrides []override            `json:"customOverrides,omitempty"`
		Chains    map[string][]struct{} `json:"modelChains"`
	} `json:"modelConfigs"`
	Servers map[string]mcpServer `json:"mcpServers,omitempty"`
}

type toggle struct {
	Enabled bool `json:"enabled"`
}

// redaction applies to MCP servers even when it is not enabled.
type redaction struct {
	Enabled bool     `json:"enabled"`
	Allowed []string `json:"allowed,omitempty"`
	Blocked []string `json:"blocked"`
}

type override struct {
	Match struct {
		Model string `json:"model"`
	} `json:"match"`
	Config struct {
		Generate struct {
			Thinking thinking `json:"thinkingConfig"`
		} `json:"generateContentConfig"`
	} `json:"modelConfig"`
}

type thinking struct {
	Level  string `json:"thinkingLevel,omitempty"`
	Budget int    `json:"thinkingBudget,omitempty"`
}

type mcpServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"httpUrl,omitempty"`
	// TimeoutMs is for the start and for each call.
	TimeoutMs int64 `json:"timeout"`
}

// literal keeps the CLI from expanding variables in a setting. It knows no escape,
// so each dollar sign becomes the default of a variable that cannot be set.
func literal(text string) string { return strings.ReplaceAll(text, "$", "${=:-$}") }
