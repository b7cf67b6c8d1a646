package operator

import (
	"testing"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/state"
)

func TestOnlyATimeThatWasJustMissedIsWarnedOf(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 5, 0, 0, time.UTC)
	for written, warned := range map[string]bool{"23:00": true, "23:30": false, "01:00": false, "2030-02-07 23:00": false, "": false} {
		at, err := config.ParseTime(written, now)
		if got := justMissed(state.Ticket{At: at}, now); err != nil || (got != nil) != warned {
			t.Errorf("--at %q: got %q, %v", written, got, err)
		}
	}
}
