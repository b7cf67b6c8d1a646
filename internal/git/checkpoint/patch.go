package checkpoint

import (
	"bufio"
	"context"
)

// WholePatch hands read the uncut patch between two snapshots, with prefix before each path.
// An exact one holds binary files too, and git apply takes it.
func (r Reader) WholePatch(ctx context.Context, from, to, prefix string, exact bool, read func(*bufio.Reader) error) error {
	if err := checkTrees(from, to); err != nil {
		return err
	}
	options := []string{"--src-prefix=a/" + prefix, "--dst-prefix=b/" + prefix}
	if exact {
		options = append(options, "--binary")
	}
	// The lines that name a rename take no prefix.
	return r.streamPatch(ctx, from, to, prefix == "", options, read)
}
