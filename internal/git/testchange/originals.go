package testchange

import (
	"context"
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/internal/git/checkpoint"
)

// Originals gives the swaps that put the tests and the check configuration back as they are in tree found, and names
// the files that called for it. There are none unless the run changed what was there to judge it.
func (j Judge) Originals(ctx context.Context, store checkpoint.Reader, found, now string) (swaps []checkpoint.Swap, changed []string, _ error) {
	changes, err := store.Changes(ctx, found, now)
	if err != nil {
		return nil, nil, err
	}
	putBack := map[string]bool{}
	var addedConfig []string
	for _, c := range changes {
		named, run := j.mentions(c.Path)
		isTest, isConfig := testPath().MatchString(c.Path), checkConfig().MatchString(c.Path)
		switch added := c.Status == checkpoint.Added; {
		case j.IsOutput(c.Path), isConfig && onlyDependenciesDiffer(ctx, store, found, now, c.Path):
		case added && isConfig:
			putBack[c.Path], addedConfig = true, append(addedConfig, c.Path)
		case added:
			// A new test may need the new form of an old one's helpers, or may keep the old ones from running.
			putBack[c.Path] = isTest
		case isTest, isConfig, run, named && expectation().MatchString(c.Path):
			putBack[c.Path], changed = true, append(changed, c.Path)
		}
	}
	// New configuration can override the old, unless the run began with nothing to judge it.
	hadAny := changed != nil
	if !hadAny && addedConfig != nil {
		err = store.Files(ctx, found, func(f checkpoint.File) {
			hadAny = hadAny || testPath().MatchString(f.Path) || checkConfig().MatchString(f.Path)
		})
	}
	if !hadAny || err != nil {
		return nil, nil, err
	}
	swaps, err = store.SwapsTo(ctx, now, found, func(name string) bool { return putBack[name] })
	return swaps, append(changed, addedConfig...), err
}

// packaging lists the keys of a package.json or a pyproject.toml that say what the package is and needs, and not how it is checked.
var packaging = strings.Fields(`version description keywords author license files dependencies devDependencies peerDependencies
	optionalDependencies project dependency-groups tool.uv tool.poetry`)

func onlyDependenciesDiffer(ctx context.Context, store checkpoint.Reader, found, now, name string) bool {
	parse := map[string]func([]byte, any) error{"package.json": json.Unmarshal, "pyproject.toml": toml.Unmarshal}[path.Base(name)]
	if parse == nil {
		return false
	}
	var manifests [2]map[string]any
	for i, tree := range []string{found, now} {
		text, _, err := store.ReadFile(ctx, tree, name)
		if err != nil || parse(text, &manifests[i]) != nil {
			return false
		}
		tools, _ := manifests[i]["tool"].(map[string]any)
		for _, key := range packaging {
			if tool, isTool := strings.CutPrefix(key, "tool."); isTool {
				delete(tools, tool)
			} else {
				delete(manifests[i], key)
			}
		}
	}
	return reflect.DeepEqual(manifests[0], manifests[1])
}
