package operator

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestEveryLimitIsSaidAtTheStart(t *testing.T) {
	until := time.Date(2030, 2, 1, 7, 0, 0, 0, time.Local)
	zone, _ := until.Zone()
	for want, budget := range map[string]settings.Budget{
		"Stops after round 25.": {Rounds: 25},
		"Stops after round 3, or after 900 tokens, or after working for 2h, or on Feb 1 07:00 " + zone + ".": {
			Rounds: 3, Tokens: 900, Duration: 2 * time.Hour, Until: until,
		},
	} {
		if got := settings.Budget.Note(budget); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
