package runtree

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
)

var (
	// objectKeys hold the ids of git objects, wherever they are text. Nothing below opaqueKeys is the run's own object.
	objectKeys = strings.Fields("base blob commit fork found from holds joins onto origin pushed to tree upstream was")
	opaqueKeys = strings.Fields("head_moved new_refs origin_controls refs settings")
)

// objectsIn lists the git objects that a record or a spec names. It refuses one that could be taken for an option of git's,
// and a lockfile that is outside the checkout.
func objectsIn(value any) (ids []string, _ error) {
	data, err := json.Marshal(value)
	var root any
	if err := cmp.Or(err, json.Unmarshal(data, &root)); err != nil {
		return nil, err
	}
	var walk func(parent, key string, value any)
	walk = func(parent, key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				if !slices.Contains(opaqueKeys, name) {
					walk(key, name, member)
				}
			}
		case []any:
			for _, item := range value {
				walk(parent, key, item)
			}
		case string:
			isObject := value != "" && slices.Contains(objectKeys, key)
			escapes := parent == "lockfiles" && key == "path" && (!filepath.IsLocal(value) || strings.Contains(strings.ToLower("/"+value+"/"), "/.git/"))
			if escapes || (isObject && !git.IsObjectID(value)) {
				err = fmt.Errorf("%q cannot be a run's %s", value, key)
			} else if isObject {
				ids = append(ids, value)
			}
		}
	}
	walk("", "", root)
	return ids, err
}
