package gemini

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/internal/text/match"
)

// storedVariables are all that the CLI takes from the .env file of its home
// before it trusts the workspace.
var storedVariables = []string{geminiKey, vertexKey, "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}

var (
	assignment = match.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*["'` + "`" + `]?([^"'` + "`" + `#\s]*)`)
	// anyName matches whatever the CLI's parser could take for a name, and more.
	anyName = match.Regexp(`([\w.-]+)[\s\v\p{Z}\x{FEFF}]*[=:]`)
)

// parseEnvFile reads values that are one word, as keys and URLs are.
func parseEnvFile(content []byte) map[string]string {
	values := map[string]string{}
	for _, match := range assignment().FindAllSubmatch(content, -1) {
		values[string(match[1])] = string(match[2])
	}
	return values
}

// shadowEnvFile disarms the nearest .gemini/.env at or above the workspace, which
// could redirect the endpoint or name a program to run. The CLI cannot be told to
// skip that file, but it leaves alone any variable that is set, even to nothing.
func (p *plan) shadowEnvFile() error {
	path := nearestEnvFile(p.req.Workspace)
	if path == "" {
		return nil
	}
	content, err := readSmall(path)
	if err != nil {
		return fmt.Errorf("gemini would load %s, which cannot be checked: %w; remove it", path, err)
	}
	for _, match := range anyName().FindAllSubmatch(content, -1) {
		name := string(match[1])
		_, inRequest := p.req.Env[name]
		_, inLaunch := p.Env[name]
		_, inAccount := p.account.stored[name]
		if loadedFirst := inAccount && slices.Contains(storedVariables, name); !inRequest && !inLaunch && !loadedFirst {
			p.Env[name] = ""
		}
	}
	return nil
}

func nearestEnvFile(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, ".gemini", ".env")
		if _, err := os.Stat(path); err == nil {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

const maxSmallFile = 256 << 10

func readSmall(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxSmallFile:
		return nil, fmt.Errorf("it is over %d KB", maxSmallFile>>10)
	}
	return os.ReadFile(path)
}
