package config

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/docstest"
)

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func TestTheReferenceIsTheTableOfKeys(t *testing.T) {
	sections := map[string][][]string{}
	for _, k := range keyTable {
		if k.about == "" {
			continue
		}
		section, name, _ := strings.Cut(k.name, ".")
		if sections[section] == nil {
			sections[section] = [][]string{{"Key", "Default", "Meaning", "Flag", "Variable", "Project"}}
		}
		initial := cmp.Or(code(k.initial), k.unset)
		if k.name == "roles.*.timeout" {
			var each []string
			for _, role := range episode.Roles() {
				each = append(each, fmt.Sprintf("%s `%gm`", role, defaults().Settings.Roles[role].Timeout.Minutes()))
			}
			initial = strings.Join(each, ", ")
		}
		flag, _, _ := strings.Cut(k.flag, " ")
		if flag != "" {
			flag = "--" + flag
		}
		about := strings.ToUpper(k.about[:1]) + strings.Replace(k.about[1:], "ROLE", "role", 1)
		sections[section] = append(sections[section], []string{code(strings.TrimPrefix(name, "*.")), initial, about, code(flag), code(k.variable), string(k.read.project)})
	}
	for section, rows := range sections {
		docstest.Part(t, "../../docs/reference/configuration.md", section, docstest.Table(rows))
	}
}
