// Package cloud lets a CLI sign in to the cloud account that serves its model,
// with the one identity that the account's own tools would use and no other.
package cloud

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/sys/paths"
)

// Cloud is one provider's way to sign in. The zero Cloud needs nothing.
type Cloud struct {
	// Variables and Keys are as in adapters.Traits.
	Variables, Keys []string
	grant           func(launch *adapters.Launch, env map[string]string, temp string) map[string]string
}

// AddTo asks for the cloud's variables.
func (c Cloud) AddTo(bill *adapters.Bill) {
	bill.Variables, bill.Keys = slices.Concat(bill.Variables, c.Variables), slices.Concat(bill.Keys, c.Keys)
}

// Grant adds the identity's files and hosts to a launch, and returns the variables that lead the CLI to them.
func (c Cloud) Grant(launch *adapters.Launch, env map[string]string, temp string) map[string]string {
	if c.grant == nil {
		return nil
	}
	return c.grant(launch, env, temp)
}

func allowFiles(launch *adapters.Launch, files ...string) {
	launch.Credentials = append(launch.Credentials, slices.DeleteFunc(files, func(path string) bool { return !filepath.IsAbs(path) })...)
}

// Google signs in with application default credentials.
var Google = Cloud{
	Variables: strings.Fields(`GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT GOOGLE_CLOUD_QUOTA_PROJECT`),
	grant: func(launch *adapters.Launch, env map[string]string, _ string) map[string]string {
		launch.Provider = append(launch.Provider, "oauth2.googleapis.com", "www.googleapis.com", "sts.googleapis.com", "iamcredentials.googleapis.com")
		config := cmp.Or(env["CLOUDSDK_CONFIG"], paths.Below(env["APPDATA"], "gcloud"), paths.Below(reach.Home(env), ".config", "gcloud"))
		file := cmp.Or(env["GOOGLE_APPLICATION_CREDENTIALS"], paths.Below(config, "application_default_credentials.json"))
		if !paths.Exists(file) {
			return nil // The machine may have an identity of its own.
		}
		allowFiles(launch, file)
		return map[string]string{"GOOGLE_APPLICATION_CREDENTIALS": file}
	},
}

// Azure signs in as a service principal or a workload. The login of its own CLI is a whole account, and is not given.
var Azure = Cloud{
	Variables: strings.Fields(`AZURE_CLIENT_ID AZURE_TENANT_ID AZURE_AUTHORITY_HOST AZURE_FEDERATED_TOKEN_FILE AZURE_CLIENT_CERTIFICATE_PATH`),
	Keys:      strings.Fields(`AZURE_CLIENT_SECRET AZURE_CLIENT_CERTIFICATE_PASSWORD`),
	grant: func(launch *adapters.Launch, env map[string]string, _ string) map[string]string {
		launch.Provider = append(launch.Provider, cmp.Or(env["AZURE_AUTHORITY_HOST"], "login.microsoftonline.com"))
		allowFiles(launch, env["AZURE_FEDERATED_TOKEN_FILE"], env["AZURE_CLIENT_CERTIFICATE_PATH"])
		return nil
	},
}
