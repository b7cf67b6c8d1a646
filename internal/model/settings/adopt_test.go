package settings

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestAStoredRunGainsNoPower(t *testing.T) {
	own := Settings{Mode: WorkspaceWrite, Sandbox: Sandbox{Network: &[]string{"a.example", "b.example"}}, Budget: Budget{DailyUSD: 20}}
	stored := Settings{
		Mode: FullAccess, Pass: []string{"GH_TOKEN"}, Hooks: []Hook{{Event: StopHook}},
		Policy:  Policy{Web: true, NoHardline: true, Rules: []Rule{{Decision: Allow}, {Decision: Deny}}},
		Sandbox: Sandbox{Off: true, Readable: []string{"/"}, Network: &[]string{"b.example", "c.example"}},
		Proof:   Proof{HiddenFiles: "/home", JUnit: []string{"report.xml", "../x.xml", "/etc/x", "~/x"}},
		Budget:  Budget{Rounds: 40, DailyUSD: 900, Duration: time.Minute},
		Agents:  map[string]Agent{"theirs": {Kind: "command"}},
	}
	want := Settings{
		Mode: WorkspaceWrite, Policy: Policy{Rules: []Rule{{Decision: Deny}}}, Sandbox: Sandbox{Network: &[]string{"b.example"}},
		Proof: Proof{JUnit: []string{"report.xml"}}, Budget: Budget{Rounds: 40, CostUSD: 7, DailyUSD: 20, Duration: time.Minute},
	}
	if got := own.Adopt(stored, Budget{CostUSD: 7, Duration: time.Hour}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestTheTighterModeHolds(t *testing.T) {
	modes := []Mode{ReadOnly, WorkspaceWrite, FullAccess}
	for _, own := range modes {
		for _, stored := range modes {
			want := modes[min(slices.Index(modes, own), slices.Index(modes, stored))]
			if got := (Settings{Mode: own}).Adopt(Settings{Mode: stored}, Budget{}).Mode; got != want {
				t.Errorf("a %s run on a %s machine is %s", stored, own, got)
			}
		}
	}
}
