package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/supervisor/fleet"
)

func TestAnAgentMayUseOnlyTheCommandsThatSteerAndSpendNothing(t *testing.T) {
	harmless := strings.Fields("demo doctor init report diff list status logs policy completion version help hook")
	lines := []string{"vigil doctor --live", "vigil-fleet submit", "vigil-fleet worker", "vigil-fleet dev"}
	for _, command := range new(app).newRoot().Commands() {
		lines = append(lines, "vigil "+command.Name())
	}
	for _, name := range []string{superviseName, workName, notifyName, agentName, bridgeName, fleet.ShiftCommand, fleet.CallsCommand} {
		lines = append(lines, "vigil "+name)
	}
	for _, line := range lines {
		verdict := policy.Context{Mode: settings.WorkspaceWrite, Workspace: "/work"}.Command(line+" x", policy.Posix)
		if allowed := verdict.Decision == settings.Allow; allowed != slices.Contains(harmless, strings.TrimPrefix(line, "vigil ")) {
			t.Errorf("%s: %+v", line, verdict)
		}
	}
}
