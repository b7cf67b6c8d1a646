package opencode

import (
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// providerHosts is where the usual providers serve their models and logins. The user lists any other's.
var providerHosts = map[string]string{
	"alibaba": "dashscope-intl.aliyuncs.com dashscope.aliyuncs.com", "anthropic": "api.anthropic.com", "cerebras": "api.cerebras.ai",
	"deepinfra": "api.deepinfra.com", "deepseek": "api.deepseek.com", "fireworks": "api.fireworks.ai", "github": "api.githubcopilot.com",
	"google": "generativelanguage.googleapis.com", "groq": "api.groq.com", "minimax": "api.minimax.io", "mistral": "api.mistral.ai",
	"moonshotai": "api.moonshot.ai", "openai": "api.openai.com chatgpt.com auth.openai.com", "opencode": "opencode.ai", "openrouter": "openrouter.ai",
	"togetherai": "api.together.xyz", "vercel": "ai-gateway.vercel.sh", "xai": "api.x.ai", "zai": "api.z.ai", "zhipuai": "open.bigmodel.cn",
}

var (
	ownEndpoint = match.Regexp(`"baseURL":"([^"]+)"`)
	keyFile     = match.Regexp(`\{file:([^}]+)\}`)
)

// reachProvider names the provider's hosts, and the files that its entry in the account's configuration reads. With no provider the CLI may pick any.
func (p *plan) reachProvider(provider string) {
	entries := p.Env[providersVariable]
	for _, file := range keyFile().FindAllStringSubmatch(entries, -1) {
		if rest, inHome := strings.CutPrefix(file[1], "~/"); inHome {
			file[1] = paths.Below(p.account.home, rest)
		}
		p.Readable = append(p.Readable, file[1])
	}
	if p.req.Agent.BaseURL != "" {
		p.Provider = []string{p.req.Agent.BaseURL}
		return
	}
	for _, endpoint := range ownEndpoint().FindAllStringSubmatch(entries, -1) {
		p.Provider = append(p.Provider, endpoint[1])
	}
	family, _, _ := strings.Cut(provider, "-")
	for _, name := range slices.Sorted(maps.Keys(providerHosts)) {
		if provider == "" || name == family {
			p.Provider = append(p.Provider, strings.Fields(providerHosts[name])...)
		}
	}
}
