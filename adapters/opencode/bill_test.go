package opencode

import (
	"cmp"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestTheModelsProviderPays(t *testing.T) {
	for model, want := range map[string]settings.Payer{
		"github-copilot/m": settings.Subscription, "acme/m": settings.APIKey, "xai/m": settings.APIKey, "": settings.APIKey, "open/m": "",
	} {
		req := conformance.Request(t)
		req.Env["XAI_API_KEY"] = "k"
		write(t, req.Env["HOME"], accountLogins, `{"github-copilot":{"type":"oauth"}}`)
		write(t, req.Env["HOME"], ".config/opencode/opencode.json", `{"provider":{"acme":{"options":{"apiKey":"k"}},"open":{"options":{"baseURL":"http://h"}}}}`)
		if model == "" {
			delete(req.Env, "XAI_API_KEY")
		}
		if got := New().Bill(req.Agent, model, req.Env).Payer; got != want {
			t.Errorf("%q pays for %q, want %q", got, model, want)
		}
	}
}

func TestTheWorkGoesToNoProviderThatWasNotChosen(t *testing.T) {
	const private = `{"model":"acme/m","provider":{"acme":{"options":{"baseURL":"http://acme"}}}}`
	for name, c := range map[string]struct{ account, project, model, config, refusal string }{
		"no choice at all":         {config: `"disabled_providers":["opencode"]`},
		"restrictions add up":      {account: `{"enabled_providers":["a","b"]}`, project: `{"disabled_providers":["b"]}`, config: `"enabled_providers":["a"]`},
		"a model pins its own":     {account: `{"model":"groq/m"}`, config: `"enabled_providers":["groq"]`},
		"a disabled provider":      {account: `{"disabled_providers":["groq"]}`, model: "groq/m", refusal: "rules out"},
		"only the project has it":  {account: `{"disabled_providers":["opencode"]}`, project: private, refusal: "chooses acme/m"},
		"the account has another":  {account: `{"model":"groq/m"}`, project: private, refusal: "chooses acme/m"},
		"the project's endpoint":   {project: private, model: "acme/m", refusal: "sets up a provider"},
		"the account has the same": {account: private, project: private, config: `"enabled_providers":["acme"]`},
	} {
		req := conformance.Request(t)
		req.Model = c.model
		write(t, req.Env["HOME"], ".config/opencode/opencode.json", cmp.Or(c.account, "{}"))
		write(t, req.Workspace, "opencode.jsonc", cmp.Or(c.project, "{}"))
		if _, err := New().Launch(req); c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got %v", name, err)
			}
		} else if _, config := launch(t, req); !strings.Contains(config, c.config) {
			t.Errorf("%s: got %s", name, config)
		}
	}
}
