package cloud

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // AWS names its cache files so.
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// AWS signs in with keys, a web identity, a container's role or one profile.
var AWS = Cloud{
	Variables: strings.Fields(`AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_CA_BUNDLE AWS_ENDPOINT_URL*
		AWS_ROLE_ARN AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_* AWS_EC2_METADATA_*`),
	Keys:  strings.Fields(`AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN`),
	grant: grantAWS,
}

// awsProfile is the parts of the account's two files that one profile needs.
type awsProfile struct{ config, credentials string }

func grantAWS(launch *adapters.Launch, env map[string]string, temp string) map[string]string {
	profile := findProfile(env)
	allowFiles(launch, env["AWS_WEB_IDENTITY_TOKEN_FILE"], env["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"], setting(profile.config, "web_identity_token_file"))
	if session := cmp.Or(setting(profile.config, "sso_session"), setting(profile.config, "sso_start_url")); session != "" {
		allowFiles(launch, paths.Below(reach.Home(env), ".aws", "sso", "cache", fmt.Sprintf("%x.json", sha1.Sum([]byte(session))))) //nolint:gosec // As above.
		region := setting(profile.config, "sso_region")
		launch.Provider = append(launch.Provider, "portal.sso."+region+".amazonaws.com", "oidc."+region+".amazonaws.com")
	}
	launch.Readable = append(launch.Readable, reach.NamedFiles(reach.Home(env), setting(profile.config, "credential_process"))...)
	launch.Provider = append(launch.Provider, "sts."+AWSRegion(env)+".amazonaws.com")
	variables := map[string]string{"AWS_CONFIG_FILE": filepath.Join(temp, "aws", "config"), "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(temp, "aws", "credentials")}
	launch.Files = append(launch.Files,
		adapters.File{Path: variables["AWS_CONFIG_FILE"], Content: []byte(profile.config + "\n")},
		adapters.File{Path: variables["AWS_SHARED_CREDENTIALS_FILE"], Content: []byte(profile.credentials + "\n")})
	return variables
}

// AWSRegion is the region that the account's own tools would use.
func AWSRegion(env map[string]string) string {
	return cmp.Or(env["AWS_REGION"], env["AWS_DEFAULT_REGION"], setting(findProfile(env).config, "region"), "us-east-1")
}

// findProfile follows a profile to those that it takes a role from.
func findProfile(env map[string]string) (found awsProfile) {
	home := reach.Home(env)
	config := sections(cmp.Or(env["AWS_CONFIG_FILE"], paths.Below(home, ".aws", "config")))
	credentials := sections(cmp.Or(env["AWS_SHARED_CREDENTIALS_FILE"], paths.Below(home, ".aws", "credentials")))
	if env["AWS_PROFILE"] == "" && env["AWS_ACCESS_KEY_ID"] != "" {
		clear(credentials)
	}
	seen := map[string]bool{"": true}
	for name := cmp.Or(env["AWS_PROFILE"], "default"); !seen[name]; {
		seen[name] = true
		own := config["profile "+name] + config[name]
		found.config += own + config["sso-session "+setting(own, "sso_session")] + config["services "+setting(own, "services")]
		found.credentials += credentials[name]
		name = setting(own+credentials[name], "source_profile")
	}
	return found
}

var sectionHeading = match.Regexp(`^\x{feff}?\s*\[([^\]]*)\]`)

// sections gives the text of each part of an INI file, by its heading.
func sections(path string) map[string]string {
	content, _ := os.ReadFile(path) // An account need not have it.
	parts, name := map[string]string{}, ""
	for line := range strings.Lines(string(content) + "\n") {
		if heading := sectionHeading().FindStringSubmatch(line); heading != nil {
			name = strings.Join(strings.Fields(strings.ReplaceAll(heading[1], `"`, "")), " ")
		}
		parts[name] += line
	}
	return parts
}

func setting(section, key string) string {
	for line := range strings.Lines(section) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
