package when

import (
	"testing"
	"time"
)

func TestAMomentNamesItsZone(t *testing.T) {
	at := time.Date(2027, 3, 4, 7, 0, 9, 0, time.FixedZone("NZDT", 13*3600))
	if got := Moment(at); got != "Mar 4 07:00 NZDT" {
		t.Error(got)
	}
}

func TestADurationReadsAsItWasSet(t *testing.T) {
	for _, want := range []string{"8h", "1h30m", "10m", "10s", "1m30s", "10h", "1h0m5s", "0s", "250ms"} {
		if d, err := time.ParseDuration(want); err != nil || Duration(d) != want {
			t.Errorf("%s became %s (%v)", want, Duration(d), err)
		}
	}
}
