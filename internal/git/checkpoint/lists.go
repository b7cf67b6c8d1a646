package checkpoint

import (
	"errors"
	"math"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// readList returns the items of one of the store's lists, which hold what a git tree cannot record. A missing list is empty.
func (r Reader) readList(name string) (items []string, err error) {
	err = withDir(r.dir, func(d *nofollow.Dir) error {
		data, err := d.ReadFile(name, math.MaxInt64)
		items = git.SplitNUL(string(data))
		return unlessMissing(err)
	})
	return items, err
}

func (r Reader) readSet(name string) (map[string]bool, error) {
	items, err := r.readList(name)
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set, err
}

// extendList survives a kill, but a power loss may cost it the newest items. No content depends on them.
func (r Reader) extendList(name string, items ...string) error {
	if len(items) == 0 {
		return nil
	}
	return withDir(r.dir, func(d *nofollow.Dir) error {
		file, err := d.OpenAppend(name)
		if err != nil {
			return err
		}
		// The separator comes first, so that a torn item spoils no other.
		_, err = file.WriteString("\x00" + strings.Join(items, "\x00"))
		return errors.Join(err, file.Close())
	})
}
