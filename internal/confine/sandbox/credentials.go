package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// credentials lists the usual places as well as those that variables name,
// since setting a variable does not empty the usual place.
func credentials(env map[string]string) []string {
	var paths []string
	for _, name := range strings.Fields(`.ssh .aws .netrc .git-credentials .gnupg .kube .azure .docker/config.json
		.oci .s3cfg .boto .vault-token .terraform.d/credentials.tfrc.json .pgpass .password-store .local/share/keyrings`) {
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
