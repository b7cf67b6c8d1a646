package main

import (
	"cmp"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/text/docstest"
)

func TestTheManualHasEveryBackendsTraits(t *testing.T) {
	either := func(condition bool, yes, no string) string {
		if condition {
			return yes
		}
		return no
	}
	rows := [][]string{{"Backend"}, {"Version tested"}, {"Oldest version"}, {"Also named"}, {"`effort`"}, {"Reports cost"}, {"Tool calls are shown"}, {"Manager and reporter get"}}
	for _, adapter := range registry {
		traits := adapter.Traits()
		if traits.Program == "" {
			continue // Command agents have a page of their own.
		}
		column := []string{
			"`" + traits.Name + "`",
			traits.TestedVersion,
			traits.OldestVersion,
			either(len(traits.Aliases) > 0, "`"+strings.Join(traits.Aliases, "`, `")+"`", ""),
			cmp.Or(strings.Join(traits.Efforts, ", "), "any word"),
			either(traits.ReportsCost, "yes", "no"),
			either(traits.ShowsOpenTools, "as they start", "when they end"),
			either(traits.ShellReads, "a read-only shell", "read tools"),
		}
		for i, cell := range column {
			rows[i] = append(rows[i], cell)
		}
	}
	docstest.Part(t, "../../docs/reference/backends.md", "traits", docstest.Table(rows))
}
