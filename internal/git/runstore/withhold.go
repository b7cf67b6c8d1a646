package runstore

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/text/mask"
)

// Withheld stands in a stored file where a secret was. It is in two parts so that this file does not hold it.
const Withheld = "[vigil withheld a secret here;" + " take it out]"

// withhold has fast-import take the secrets out of a tree under treesDir. Holders has the ids of the objects that have any.
func withhold(ctx context.Context, repo git.Runner, script io.Writer, tree string, holders map[string]string, secrets []string) error {
	var entries []git.Entry
	var blobs []string
	err := repo.ListTree(ctx, func(entry git.Entry) {
		if _, held := holders[entry.ID]; held {
			blobs = append(blobs, entry.ID)
		}
		entries = append(entries, entry)
	}, "-r", tree)
	if err != nil {
		return err
	}
	masker, cleaned := mask.New(secrets), map[string]string{}
	holds := func(text string) bool {
		found, _ := masker.Finds(strings.NewReader(text)) // Reading a string does not fail.
		return found
	}
	err = repo.ReadObjects(ctx, blobs, func(i int, content io.Reader, size int64) error {
		data, err := io.ReadAll(io.LimitReader(content, largestFile))
		text := string(data)
		// A long secret goes first, as it may have a short one in it.
		for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
			if holds(secret) {
				text = strings.ReplaceAll(text, secret, Withheld)
			}
		}
		if size > largestFile || holds(text) {
			text = Withheld + "\nThe whole file stayed on the machine that wrote it.\n"
		}
		cleaned[blobs[i]] = text
		return err
	})
	for _, entry := range entries {
		path := git.QuotePath(treesDir + tree + "/" + entry.Path)
		if text, held := cleaned[entry.ID]; holds(entry.Path) {
			fmt.Fprintf(script, "D %s\n", path)
		} else if held {
			fmt.Fprintf(script, "M %s inline %s\ndata %d\n%s\n", entry.Mode, path, len(text), text)
		}
	}
	return err
}
