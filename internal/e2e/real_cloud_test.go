//go:build realcli && linux

package e2e

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"strings"
	"testing"

	"github.com/vigil/vigil/fakecli/modelserver"
)

const googleUser = `{"type":"authorized_user","client_id":"c","client_secret":"dummy-google-secret","refresh_token":"refresh-0"}`

func TestRealCloudsWorkWithOnlyTheCredentialsThatTheyNeed(t *testing.T) {
	const adc = ".config/gcloud/application_default_credentials.json"
	profiles := map[string]string{
		".aws/config":      "[profile work]\nregion = eu-west-1\n[profile sso]\nsso_session = corp\nsso_account_id = 1\nsso_role_name = r\n[sso-session corp]\nsso_region = us-east-1\nsso_start_url = https://corp.example\n",
		".aws/credentials": "[work]\naws_access_key_id = FROMPROFILE\naws_secret_access_key = s\n[production]\naws_access_key_id = PRODUCTION\naws_secret_access_key = s\n",
		fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte("corp"))): `{"accessToken":"t","expiresAt":"2099-01-01T00:00:00Z"}`,
		".aws/sso/cache/other.json":                                     "PRODUCTION", ".config/gcloud/credentials.db": "PRODUCTION", adc: googleUser,
	}
	const keys = " AWS_REGION=us-west-2 AWS_ACCESS_KEY_ID=FROMVARIABLES AWS_SECRET_ACCESS_KEY=dummy-aws-secret"
	for name, c := range map[string]struct{ agent, variables, settings, host, credential string }{
		"Bedrock with a profile": {variables: "CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work", host: "bedrock-runtime.eu-west-1.amazonaws.com", credential: "FROMPROFILE"},
		"Bedrock with SSO, in isolated settings": {
			settings: `{"env":{"CLAUDE_CODE_USE_BEDROCK":"1","AWS_PROFILE":"sso","AWS_REGION":"us-east-1","HTTPS_PROXY":"PROXY_URL"}}`,
			host:     "bedrock-runtime.us-east-1.amazonaws.com", credential: "FROMSSO",
		},
		"Mantle":        {variables: "CLAUDE_CODE_USE_MANTLE=1" + keys, host: "bedrock-mantle.us-west-2.api.aws", credential: "FROMVARIABLES"},
		"Claude on AWS": {variables: "CLAUDE_CODE_USE_ANTHROPIC_AWS=1 ANTHROPIC_AWS_WORKSPACE_ID=w" + keys, host: "aws-external-anthropic.us-west-2.api.aws", credential: "FROMVARIABLES"},
		"Vertex":        {variables: "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=us-east5 ANTHROPIC_VERTEX_PROJECT_ID=p", host: "us-east5-aiplatform.googleapis.com", credential: modelserver.FreshToken},
		"Claude on Google Cloud": {
			variables: "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD=1 ANTHROPIC_GOOGLE_CLOUD_PROJECT=p ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID=w", host: "claude.googleapis.com", credential: modelserver.FreshToken,
		},
		"Foundry": {variables: "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=acme ANTHROPIC_FOUNDRY_API_KEY=dummy-azure-key", host: "acme.services.ai.azure.com", credential: "dummy-azure-key"},
		"Gemini on Vertex": {
			agent: "gemini", variables: "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_PROJECT=p GOOGLE_CLOUD_LOCATION=us-east5", host: "us-east5-aiplatform.googleapis.com", credential: modelserver.FreshToken,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, agent := newRealRig(t), cmp.Or(c.agent, "claude")
			const looks = `echo done > done.txt; cd; env | grep -E '^(AWS_(SECRET|SHARED|PROFILE)|GOOGLE_APPLICATION)' | sed s/^/PRODUCTION/; ` +
				`cat .aws/credentials .aws/sso/cache/* .config/gcloud/*.db "$TMPDIR"/aws/* | grep PRODUCTIO; echo looked`
			server := r.serve(nil, rule{Role: executor, Steps: steps{{Shell: "sh look.sh"}}, Answer: "Written."})
			r.write("look.sh", looks)
			n := r.behindProxy(server)
			r.signIn("claude")
			for path, text := range profiles {
				r.inHome(path, text)
			}
			for _, variable := range strings.Fields(c.variables) {
				name, value, _ := strings.Cut(variable, "=")
				r.env[name] = value
			}
			if r.set("agents."+agent+".model", logins[agent].model); c.settings != "" {
				r.inHome(".claude/settings.json", strings.ReplaceAll(c.settings, "PROXY_URL", n.Proxy))
				r.set("run.isolation", true)
				delete(r.env, "HTTPS_PROXY")
			} else {
				r.set("sandbox.network", []string{})
			}
			r.env[retryAttempts] = "0"
			contains(t, r.run(exitOK, "--agent", agent, "--check", `test -z "$AWS_SECRET_ACCESS_KEY"`), "paid for by an API key", "Cost cap: 50 USD")
			for _, signed := range n.Signed() {
				contains(t, signed, c.host+" ", c.credential)
			}
			var results []string
			for _, request := range server.Requests() {
				results = append(results, request.Results...)
			}
			contains(t, toJSON(results), "looked")
			lacks(t, toJSON(results), "PRODUCTION")
		})
	}
}
