package policy

import (
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestOnlyARuleThatCouldAllowAPushAdmitsRemoteWrites(t *testing.T) {
	for rule, want := range map[settings.Rule]bool{
		{Decision: settings.Allow, Command: "git push origin"}:          true,
		{Decision: settings.Ask, Command: "git *"}:                      true,
		{Decision: settings.Allow, Command: "gh pr create"}:             true,
		{Decision: settings.Ask, Tool: "Bash"}:                          true,
		{Decision: settings.Allow, Command: "git status"}:               false,
		{Decision: settings.Allow, Tool: "mcp__*"}:                      false,
		{Decision: settings.Deny, Command: "git push"}:                  false,
		{ID: ProjectRule + "1", Decision: settings.Ask, Command: "git"}: false,
	} {
		if got := AdmitsRemoteWrites(settings.WorkspaceWrite, settings.Policy{Rules: []settings.Rule{rule}}); got != want {
			t.Errorf("%+v: got %v", rule, got)
		}
	}
}
