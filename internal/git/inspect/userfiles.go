package inspect

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// UserFiles lists git's files that belong to an account and to no repository: its config files with all
// that they include, and the other files and directories that those name. Override is GIT_CONFIG_GLOBAL.
func UserFiles(home, configHome, override string) (configs, others []string) {
	const mostConfigs = 64
	configs = []string{paths.Below(home, ".gitconfig"), paths.Below(configHome, "git", "config"), override}
	others = []string{paths.Below(configHome, "git", "ignore"), paths.Below(configHome, "git", "attributes")}
	for i := 0; i < min(len(configs), mostConfigs); i++ {
		for _, e := range readConfig(configs[i]) {
			path := e.value
			if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
				path = paths.Below(home, rest)
			}
			switch {
			case e.is("include", "path"), e.is("includeif", "path"):
				if path = Absolute(filepath.Dir(configs[i]), path); !slices.Contains(configs, path) {
					configs = append(configs, path)
				}
			case slices.Contains(pathSettings, e.section+"."+e.key):
				others = append(others, path)
			}
		}
	}
	return configs, others
}

var pathSettings = strings.Fields(`core.excludesfile core.attributesfile core.hookspath init.templatedir commit.template http.sslcainfo`)
