package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// credentials lists the usual places as well as those that variables name,
// since setting a variable does not empty the usual place.
func credentials(env map[string]string) []string {
	var paths []string
	for _, name := range strings.Fields(`.ssh .aws .netrc .git-credentials .gnupg .kube .azure .docker/config.json
		.oci .s3cfg .boto .vault-token .terraform.d/credentials.tfrc.json .pgpass .password-store .local/share/keyrings
		.pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials`) {
		paths = append(paths, below(env["HOME"], name))
	}
	for _, name := range strings.Fields(`gh hub glab-cli github-copilot git/credentials gcloud doctl rclone containers/auth.json`) {
		paths = append(paths, below(env["HOME"], ".config", name), below(env["XDG_CONFIG_HOME"], name))
	}
	for _, name := range strings.Fields(`GH_CONFIG_DIR NETRC GNUPGHOME AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE
		AZURE_CONFIG_DIR CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS`) {
		paths = append(paths, env[name])
	}
	paths = append(paths, below(env["DOCKER_CONFIG"], "config.json"))
	return append(paths, filepath.SplitList(env["KUBECONFIG"])...)
}

// public holds no one's secret, and hiding what a link names there could break any program.
var public = strings.Fields(`/dev/null /usr/bin /usr/lib /usr/share /etc/ssl /nix/store /gnu/store`)

// Dotfile managers link single files, near the top. Deeper down are caches and logs.
const (
	linkDepth   = 2
	linkEntries = 256
)

// withLinks lists path and the links inside it, whose targets are as secret as it is.
func withLinks(path string, depth int) []string {
	found := []string{path}
	if info, err := os.Stat(path); err != nil || !info.IsDir() || depth == 0 {
		return found
	}
	dir, err := os.Open(path)
	if err != nil {
		return found
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(linkEntries) // what cannot be listed here cannot be followed by an agent either
	for _, entry := range entries {
		switch child := filepath.Join(path, entry.Name()); entry.Type() {
		case fs.ModeSymlink:
			found = append(found, child)
		case fs.ModeDir:
			found = append(found, withLinks(child, depth-1)[1:]...)
		}
	}
	return found
}

// findCredentials lists those that stay closed even inside a place that is open.
func (p *planner) findCredentials() error {
	readable := p.trusted(p.User.Readable)
	p.addCredentials(slices.Concat(credentials(p.Env), credentials(p.Operator)), readable)
	p.addCredentials(p.Logins, slices.Concat(readable, p.trusted(p.CLIReads)))
	for _, path := range p.credentials {
		if within(path, p.workspace) {
			return fmt.Errorf("the workspace holds credentials, in %s, and the sandbox cannot hide them there; move them out, or add that path to [sandbox] readable in your config file", path)
		}
	}
	return nil
}

func (p *planner) addCredentials(secrets, allowed []string) {
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		// A hole for what is not there would only get in the way of writing around it.
		if !paths.Exists(secret) || withinAny(resolve(secret).path, allowed) {
			continue
		}
		for _, path := range withLinks(secret, linkDepth) {
			if target := resolve(path).path; paths.Exists(target) && !withinAny(target, allowed) && !withinAny(target, public) && !holdsAny(target, p.homes) {
				p.credentials = append(p.credentials, target)
			}
		}
	}
}

var secretName = match.Regexp(`(?i)^\.env($|\.|rc$)|^\.?(credentials?|tokens?|secrets?|auth|access_token)(\.(json|toml|ya?ml|txt|ini))?$`)

// secretsAtTop lists the files that look like a login, directly in a tool's directory, which is where tools keep one.
func secretsAtTop(dir string) (found []string) {
	entries, _ := os.ReadDir(dir) // A file has none.
	for _, entry := range entries {
		// A program may have such a name.
		if entry.Type().IsRegular() && secretName().MatchString(entry.Name()) && (!isProgramDir(dir) || entry.Name()[0] == '.') {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}
