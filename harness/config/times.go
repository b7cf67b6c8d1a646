package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/text/match"
)

const (
	day          = 24 * time.Hour
	maxDuration  = 3650 * day
	wantDuration = `a duration such as "30m", "1h30m" or "2d", or a number of seconds`
	wantDeadline = `a time such as "07:00", "7am" or "2030-01-31 07:00"`
)

var (
	durationPart = match.Regexp(`^(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*`)
	units        = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
	}
	clockLayouts = []string{"15:04", "15:04:05", "3PM", "3 PM", "3:04PM", "3:04 PM"}
	// A date like 01/02/2030 is left out: it could be either of two days.
	dateLayouts = []string{"2006-1-2 ", "2006-1-2T", "2006/1/2 ", "2 Jan 2006 ", "2 January 2006 ", "Jan 2 2006 ", "January 2 2006 "}
)

func duration(v any) (time.Duration, error) {
	seconds, err := number(v, wantDuration)
	if s, ok := v.(string); ok && err != nil {
		seconds, err = secondsIn(s)
	}
	if err != nil {
		return 0, err
	}
	if seconds > maxDuration.Seconds() {
		return 0, errors.New("is over ten years; write a shorter duration (a bare number counts seconds)")
	}
	d := time.Duration(math.Round(seconds * float64(time.Second)))
	if seconds > 0 {
		// Zero often means no limit, which a tiny limit must not round to.
		d = max(d, 1)
	}
	return d, nil
}

// Age reads a duration that has to have its unit, as a bare 30 may be meant as days.
func Age(written string) (time.Duration, error) {
	if _, err := number(written, wantDuration); err == nil {
		return 0, fmt.Errorf("%s has no unit", quote(written))
	}
	return duration(written)
}

func secondsIn(written string) (float64, error) {
	rest := strings.ToLower(strings.TrimSpace(written))
	if strings.HasPrefix(rest, "-") {
		return 0, fmt.Errorf("%s is negative; write %s", quote(written), wantDuration)
	}
	for seconds := 0.0; ; {
		part := durationPart().FindStringSubmatch(rest)
		if part == nil || units[part[2]] == 0 {
			return 0, fmt.Errorf("%s is not a duration; write %s", quote(written), wantDuration)
		}
		// The pattern leaves only overflow, whose infinity the caller refuses.
		n, _ := strconv.ParseFloat(part[1], 64)
		seconds += n * units[part[2]].Seconds()
		rest = rest[len(part[0]):]
		if rest == "" {
			return seconds, nil
		}
	}
}

func positiveDuration(v any) (time.Duration, error) {
	d, err := duration(v)
	if err == nil && d == 0 {
		return 0, fmt.Errorf("cannot be zero; write %s", wantDuration)
	}
	return d, err
}

// ParseTime reads a future time of day, or date and time, in now's zone unless it has its own. An empty one is zero.
func ParseTime(v any, now time.Time) (time.Time, error) {
	if t, ok := v.(time.Time); ok {
		v = asWritten(t)
	}
	written, ok := v.(string)
	if !ok {
		return time.Time{}, wrongType(v, wantDeadline)
	}
	s := strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(written, ",", " ")), " "))
	if s == "" || s == "NONE" {
		return time.Time{}, nil
	}
	dated := []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04Z07:00", "2006-01-02 15:04Z07:00"}
	for _, layout := range clockLayouts {
		if clock, err := time.Parse(layout, s); err == nil {
			return nextOccurrence(clock, now), nil
		}
		for _, date := range dateLayouts {
			dated = append(dated, date+layout)
		}
	}
	for _, layout := range dated {
		if t, err := time.ParseInLocation(layout, s, now.Location()); err == nil {
			if !t.After(now) {
				return time.Time{}, fmt.Errorf("%s has passed by %s; give a later time", quote(written), now.Format("2006-01-02 15:04"))
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a time; write %s", quote(written), wantDeadline)
}

// asWritten undoes the TOML decoder, which marks a value with no zone by the name of its location.
func asWritten(t time.Time) string {
	switch t.Location().String() {
	case "time-local":
		return t.Format(time.TimeOnly)
	case "date-local":
		return t.Format(time.DateOnly)
	case "datetime-local":
		return t.Format(time.DateTime)
	}
	return t.Format(time.RFC3339)
}

// nextOccurrence is when the wall clock next shows clock or jumps over it. It
// walks by minutes, since time.Date may err either way around a change of offset.
func nextOccurrence(clock, now time.Time) time.Time {
	const minutesPerDay = 24 * 60
	minuteOf := func(t time.Time) int { return t.Hour()*60 + t.Minute() }
	t := now.Truncate(time.Minute).Add(time.Duration(clock.Second()) * time.Second)
	for ; ; t = t.Add(time.Minute) {
		_, before := t.Add(-time.Minute).Zone()
		_, after := t.Zone()
		skipped := max(after-before, 0) / 60
		past := (minuteOf(t) - minuteOf(clock) + minutesPerDay) % minutesPerDay
		if t.After(now) && past <= skipped {
			return t
		}
	}
}
