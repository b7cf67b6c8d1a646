package claude

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/cloud"
)

const switchPrefix = "CLAUDE_CODE_USE_"

// platform is a cloud that serves Claude, under the name of its switch.
type platform struct {
	cloud cloud.Cloud
	// keys each make the cloud's own credentials needless.
	keys string
	// hosts may hold {region}.
	hosts string
}

var platforms = map[string]platform{
	"BEDROCK":                {cloud.AWS, "AWS_BEARER_TOKEN_BEDROCK", "bedrock-runtime.{region}.amazonaws.com bedrock.{region}.amazonaws.com"},
	"MANTLE":                 {cloud.AWS, "AWS_BEARER_TOKEN_BEDROCK", "bedrock-mantle.{region}.api.aws"},
	"ANTHROPIC_AWS":          {cloud.AWS, "ANTHROPIC_AWS_API_KEY", "aws-external-anthropic.{region}.api.aws"},
	"VERTEX":                 {cloud.Google, "", "aiplatform.googleapis.com {region}-aiplatform.googleapis.com aiplatform.{region}.rep.googleapis.com"},
	"ANTHROPIC_GOOGLE_CLOUD": {cloud.Google, "", "claude.googleapis.com"},
	"FOUNDRY":                {cloud.Azure, "ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN", "{resource}.services.ai.azure.com"},
}

// otherSwitches are named like those of the clouds, and choose no provider.
var otherSwitches = strings.Fields(`POWERSHELL_TOOL NATIVE_FILE_SEARCH COWORK_PLUGINS CCR_V2`)

func (a account) isOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(a.env[variable]))
}

// switches names the clouds that are switched on. One that vigil does not know counts too.
func (a account) switches() (names []string) {
	for _, variable := range slices.Sorted(maps.Keys(a.env)) {
		if name, ok := strings.CutPrefix(variable, switchPrefix); ok && a.isOn(variable) && !slices.Contains(otherSwitches, name) {
			names = append(names, name)
		}
	}
	return names
}

func skipVariable(name string) string { return "CLAUDE_CODE_SKIP_" + name + "_AUTH" }

// signIn is the zero Cloud where a key or a gateway does the signing in.
func (a account) signIn(name string) cloud.Cloud {
	hasKey := slices.ContainsFunc(strings.Fields(platforms[name].keys), func(key string) bool { return a.env[key] != "" })
	if hasKey || a.isOn(skipVariable(name)) {
		return cloud.Cloud{}
	}
	return platforms[name].cloud
}

// cloudNeeds is a bill with only the variables of the clouds in use.
func (a account) cloudNeeds() (bill adapters.Bill) {
	for _, name := range a.switches() {
		bill.Variables = append(bill.Variables, skipVariable(name))
		a.signIn(name).AddTo(&bill)
	}
	return bill
}

// reachClouds lets the CLI sign in, and takes the means to out of its commands' environment.
func (p *plan) reachClouds() {
	a := p.account
	if file := a.env["ANTHROPIC_IDENTITY_TOKEN_FILE"]; file != "" {
		p.Credentials = append(p.Credentials, file)
	}
	var hidden []string
	for _, name := range a.switches() {
		signIn := a.signIn(name)
		granted := signIn.Grant(&p.Launch, a.env, p.req.Temp)
		maps.Copy(p.settings.Env, granted)
		hidden = slices.Concat(hidden, signIn.Keys, strings.Fields(platforms[name].keys), slices.Collect(maps.Keys(granted)), []string{"AWS_PROFILE"})
		region := a.env["CLOUD_ML_REGION"]
		if !strings.Contains(platforms[name].hosts, "google") {
			region = cloud.AWSRegion(a.env)
		}
		p.Provider = append(p.Provider, strings.Fields(strings.NewReplacer("{region}", region, "{resource}", a.env["ANTHROPIC_FOUNDRY_RESOURCE"]).Replace(platforms[name].hosts))...)
	}
	if hidden = slices.DeleteFunc(hidden, func(name string) bool { return slices.Contains(p.req.Shared, name) }); len(hidden) > 0 {
		slices.Sort(hidden)
		p.settings.Env["CLAUDE_ENV_FILE"] = filepath.Join(p.req.Temp, "claude-env.sh")
		p.Files = append(p.Files, adapters.File{Path: p.settings.Env["CLAUDE_ENV_FILE"], Content: []byte("unset " + strings.Join(slices.Compact(hidden), " ") + "\n")})
	}
}
