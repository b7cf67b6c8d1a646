//go:build unix

package relay

import (
	"crypto/rand"
	"os"
)

// linkAlias is the short alias where there is no /proc. It is not in $TMPDIR, which is itself too long on macOS.
func linkAlias(dir string) (alias string, release func(), err error) {
	alias = AliasPrefix + rand.Text()
	return alias, func() { _ = os.Remove(alias) }, os.Symlink(dir, alias)
}
