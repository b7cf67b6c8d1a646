package supervisor

import "testing"

func TestPulse(t *testing.T) {
	for name, c := range map[string]struct {
		stopped func(look int) bool
		beat    func(look int) int64
		want    int
	}{
		"at work":                  {func(int) bool { return false }, func(look int) int64 { return int64(1 + look/12) }, -1},
		"stopped now and then":     {func(look int) bool { return look%2 == 0 }, func(look int) int64 { return int64(1 + look) }, -1},
		"stopped":                  {func(look int) bool { return look >= 3 }, func(int) int64 { return 1 }, 4},
		"hung":                     {func(int) bool { return false }, func(look int) int64 { return int64(1 + min(look, 7)) }, 7 + maxQuiet},
		"with no heartbeat at all": {func(int) bool { return false }, func(int) int64 { return 0 }, -1},
	} {
		p, got := pulse{}, -1
		for look := 0; look < 3*maxQuiet && got < 0; look++ {
			if p.look(c.stopped(look), c.beat(look)) != "" {
				got = look
			}
		}
		if got != c.want {
			t.Errorf("%s: replaced at look %d, want %d", name, got, c.want)
		}
	}
}
