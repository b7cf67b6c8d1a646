package dsh

import (
	"cmp"
	"fmt"
	"os"

	"go.yaml.in/yaml/v4"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
)

const ownProvider = "deepseek-official"

// endpoint is where the account's own dsh would send the work, or empty for DeepSeek itself.
// Its settings do not load, so one that chooses another provider is refused.
func endpoint(agent settings.Agent, env map[string]string) (string, error) {
	if agent.BaseURL != "" {
		return agent.BaseURL, nil
	}
	var chosen struct {
		Default  struct{ Provider string } `yaml:"agent-default-model"`
		DeepSeek struct {
			BaseURL string `yaml:"baseURL"`
		} `yaml:"llm-deepseek"`
	}
	path := paths.Below(accountHome(env), "settings.yaml")
	content, _ := os.ReadFile(path) // An account need not have it.
	if yaml.Unmarshal(content, &chosen) != nil {
		// The parser's words can quote a secret.
		return "", fmt.Errorf("%s is not valid YAML; correct it", path)
	}
	if provider := cmp.Or(chosen.Default.Provider, ownProvider); provider != ownProvider {
		return "", fmt.Errorf("dsh is set to use the provider %q, whose settings a run does not load; set base_url and model under [agents.dsh], and put its key in DEEPSEEK_API_KEY", provider)
	}
	return cmp.Or(chosen.DeepSeek.BaseURL, env["DEEPSEEK_BASE_URL"]), nil
}
