package core

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func TestJitterOnlyLengthensAndStaysUnderTheCap(t *testing.T) {
	policy := settings.Retry{Base: time.Minute, Cap: 15 * time.Minute}
	for _, c := range []struct {
		attempt     int
		asked, want time.Duration
	}{
		{1, 0, 66 * time.Second}, {2, 0, 132 * time.Second}, {5, 0, 15 * time.Minute}, {500, 0, 15 * time.Minute},
		{4, 10 * time.Second, 11 * time.Second}, {1, 1<<63 - 1, 15 * time.Minute},
	} {
		if got := retryDelay(policy, c.attempt, c.asked, 0.5); got != c.want {
			t.Errorf("attempt %d, asked %s: got %s, want %s", c.attempt, c.asked, got, c.want)
		}
	}
}

func TestTheDefaultCapCountsOnlyWhatIsMetered(t *testing.T) {
	s := &state.State{Spending: state.Spending{Usage: episode.Usage{CostUSD: new(80.0)}, MeteredUSD: 20}}
	s.Settings.Budget = settings.Budget{CostUSD: 50, CostByDefault: true}
	if Overspent(s, time.Time{}, episode.Usage{}) || CostLeft(s, World{}, settings.APIKey) != 30 || CostLeft(s, World{}, "") != 30 || CostLeft(s, World{}, settings.Local) != 0 || CostLeft(s, World{}, settings.Subscription) != 0 {
		t.Errorf("default cap: key may spend %v, subscription %v", CostLeft(s, World{}, settings.APIKey), CostLeft(s, World{}, settings.Subscription))
	}
	if s.Settings.Budget.CostByDefault = false; !Overspent(s, time.Time{}, episode.Usage{}) {
		t.Error("a chosen cap must count everything")
	}
}
