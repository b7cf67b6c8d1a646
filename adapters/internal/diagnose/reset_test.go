package diagnose

import (
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
)

func resetTime(text string, now time.Time) (time.Time, bool) {
	w := findWait(clip.Middle(text, maxRead), now)
	if w.delay > 0 {
		return now.Add(w.delay), true
	}
	return w.at, w.found()
}

func TestResetTime(t *testing.T) {
	const noon = "2026-01-10T12:00:00Z" // a Saturday
	for _, c := range []struct{ now, text, want string }{
		{noon, "You've hit your limit · resets 5pm (Europe/Vilnius)", "2026-01-10T15:00:00Z"},
		{noon, "resets 3:40am (America/Denver)", "2026-01-11T10:40:00Z"},
		{noon, "resets Jan 15, 8am (Europe/Berlin)", "2026-01-15T07:00:00Z"},
		{noon, "resets Jan 15 at 8am (America/Argentina/Buenos_Aires)", "2026-01-15T11:00:00Z"},
		{noon, "You’ve hit your usage limit. Upgrade or try again at Jun 11th, 2026 12:27 AM.", "2026-06-11T00:27:00Z"},
		{noon, "try again at 12:30\u202fPM.", "2026-01-10T12:30:00Z"},
		{noon, "Your quota will reset after 6h22m0s.", "2026-01-10T18:22:00Z"},
		{noon, "Try again in 2 days, 3 hours and 1 minute.", "2026-01-12T15:01:00Z"},
		{noon, "usage limit reached|1768050000", "2026-01-10T13:00:00Z"},
		{noon, "usage limit reached|1768050000000", "2026-01-10T13:00:00Z"},
		{noon, "You will regain access on 2027-01-01 at 00:00 UTC.", "2027-01-01T00:00:00Z"},
		{noon, "resets at 2026-01-10T18:30:05.123+05:30", "2026-01-10T13:00:05Z"},
		{noon, "resets 3rd of February 14:00 (UTC-8)", "2026-02-03T22:00:00Z"},
		{noon, "429 Too Many Requests. Retry-After: 600", "2026-01-10T12:10:00Z"},
		{noon, `headers: {'retry-after': '90', 'server': 'x'}`, "2026-01-10T12:01:30Z"},
		{noon, "Retry-After: 2 hours", "2026-01-10T14:00:00Z"},
		{noon, "resets Feb 1", "2026-02-01T00:00:00Z"},
		{noon, "resets Monday 9 a.m. PST", "2026-01-12T17:00:00Z"},
		{noon, "resets Sat 9am", "2026-01-17T09:00:00Z"},
		{noon, "resets tomorrow at 1pm", "2026-01-11T13:00:00Z"},
		{noon, "resets at midnight", "2026-01-11T00:00:00Z"},
		{noon, "Please wait and try again later. Your limit resets 14:00.", "2026-01-10T14:00:00Z"},
		{"2026-01-10T12:00:00+09:00", "try again at 1:00 PM.", "2026-01-10T04:00:00Z"},
		{"2026-01-10T17:00:40Z", "resets 5pm (UTC)", "2026-01-10T17:00:00Z"},
		{"2026-01-10T18:00:00Z", "resets 5pm (UTC)", "2026-01-11T17:00:00Z"},
		{"2026-01-11T00:01:00Z", "resets 11:59pm", "2026-01-10T23:59:00Z"},
		{"2026-01-10T23:00:00Z", "resets 9am (Asia/Tokyo)", "2026-01-11T00:00:00Z"},
		{"2026-12-30T12:00:00Z", "resets Jan 2, 8am", "2027-01-02T08:00:00Z"},
		{"2027-01-01T00:01:00Z", "resets Dec 31, 11:59pm", "2026-12-31T23:59:00Z"},
		{"2026-03-28T20:00:00Z", "resets 8am (Europe/Berlin)", "2026-03-29T06:00:00Z"}, // summer time begins
		{noon, "Please try again later.", ""},
		{noon, "retry 2 of 5", ""},
		{noon, "connection reset by peer at 10:30", ""},
		{noon, "resets 5pm (Mars/Olympus)", ""},
		{noon, "resets 13pm", ""},
		{noon, "resets 25:00", ""},
		{noon, "resets Feb 30, 8am", ""},
	} {
		at, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			t.Fatal(err)
		}
		_, offset := at.Zone()
		got := ""
		if reset, ok := resetTime(c.text, at.In(time.FixedZone("", offset))); ok {
			got = reset.UTC().Format(time.RFC3339)
		}
		if got != c.want {
			t.Errorf("at %s, %q gives %q, want %q", c.now, c.text, got, c.want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, " 0.5 ": 500 * time.Millisecond, "1e30": maxDelay,
		"Sat, 10 Jan 2026 12:05:00 GMT": 5 * time.Minute, "Sat, 10 Jan 2026 11:00:00 GMT": 0,
		"": 0, "-3": 0, "NaN": 0, "soon": 0,
	} {
		if got := parseRetryAfter(header, now); got != want {
			t.Errorf("%q gives %v, want %v", header, got, want)
		}
	}
}

func TestRetryAfterPrefersMilliseconds(t *testing.T) {
	for milliseconds, want := range map[string]time.Duration{
		"1500": 1500 * time.Millisecond, "99999999999999999999": maxDelay, "": time.Minute, "-5": time.Minute, "soon": time.Minute,
	} {
		if got := RetryAfter(map[string]string{"retry-after-ms": milliseconds, "retry-after": "60"}, now); got != want {
			t.Errorf("%q gives %v, want %v", milliseconds, got, want)
		}
	}
}

// A reset time can be stored, and is the same whatever the letter case of the cue. Only a date puts it far from now.
func FuzzResetTime(f *testing.F) {
	for _, text := range []string{
		"5pm (Europe/Vilnius)", "Jan 15 at 8am (America/Denver)", "at Jun 11th, 2026 12:27 AM.", "in 2 days, 3 hours and 1 minute",
		"at 2026-01-10T18:30:05.123+05:30", "3rd of February 14:00 (UTC-8)", "Monday 9 a.m. PST", "tomorrow at noon", "|1768050000",
	} {
		f.Add(text, uint32(0), int8(0))
	}
	f.Fuzz(func(t *testing.T, text string, later uint32, quarterHours int8) {
		now := now.Add(time.Duration(later) * time.Second).In(time.FixedZone("", int(quarterHours%56)*15*60))
		at, ok := resetTime("resets "+text, now)
		if shouted, found := resetTime("RESETS "+text, now); found != ok || !shouted.Equal(at) {
			t.Errorf("%v, but in capitals %v", at, shouted)
		}
		if _, err := at.MarshalJSON(); err != nil || ok == at.IsZero() {
			t.Fatalf("%v, found %t: %v", at, ok, err)
		}
		digits := strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return '0'
			}
			return r
		}, text)
		// The next 29 February may be in the year after this one.
		if ahead := at.Sub(now); ok && !strings.Contains(digits, "0000") && (ahead < -dateGrace || ahead > 2*maxDelay) {
			t.Errorf("at %v, a text with no year gives %v", now, at)
		}
	})
}
