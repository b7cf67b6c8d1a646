package job

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestASecretIsFoundInEverySettingThatIsFreeText(t *testing.T) {
	const secret = "planted-0123456789-value"
	places := func(text string) map[string]settings.Settings {
		return map[string]settings.Settings{
			"a check":                  {Checks: []string{"true", text}},
			"the setup command":        {Setup: text},
			"service up":               {Services: []settings.Service{{Name: "up", Command: text}}},
			"service ready":            {Services: []settings.Service{{Name: "ready", Ready: text}}},
			"a Stop hook":              {Hooks: []settings.Hook{{Event: settings.StopHook, Command: text}}},
			"a notification's command": {Notify: settings.Notify{Targets: []settings.Target{{Command: text}}}},
			"agent argv":               {Agents: map[string]settings.Agent{"argv": {Argv: []string{"cli", text}}}},
			"agent url":                {Agents: map[string]settings.Agent{"url": {BaseURL: text}}},
			"MCP server command":       {MCP: []settings.MCPServer{{Name: "command", Command: text}}},
			"MCP server args":          {MCP: []settings.MCPServer{{Name: "args", Args: []string{"--token", text}}}},
			"MCP server url":           {MCP: []settings.MCPServer{{Name: "url", URL: text}}},
			"MCP server env":           {MCP: []settings.MCPServer{{Name: "env", Env: map[string]string{"LOGIN": text}}}},
		}
	}
	env := map[string]string{"SOME_TOKEN": secret}
	for place, s := range places("use " + secret) {
		found := Site{Settings: s, Env: env}.WrittenSecrets()
		if len(found) != 1 || !strings.HasPrefix(found[0].Error(), place+" holds a secret in `use plan...alue`") {
			t.Errorf("%s: got %v", place, found)
		}
	}
	for place, s := range places("use $SOME_TOKEN") {
		if found := (Site{Settings: s, Env: env}).WrittenSecrets(); found != nil {
			t.Errorf("%s: got %v", place, found)
		}
	}
}
