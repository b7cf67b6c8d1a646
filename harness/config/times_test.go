package config

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestDurations(t *testing.T) {
	for _, v := range []any{"30m", "30M", " 30 min ", "0.5h", "0h30m", "29m 60s", int64(1800), 1800.0, "1800"} {
		got, err := duration(v)
		equal(t, err, nil)
		equal(t, got, 30*time.Minute)
	}
	for v, want := range map[any]string{
		"-5m": "negative", int64(-1): "negative", "NaN": "not a duration", "1h30": "not a duration", "": "not a duration",
		"3 months": "not a duration", "9999999d": "ten years", 1e300: "ten years", true: "true or false",
	} {
		_, err := duration(v)
		fails(t, err, want)
	}
}

func TestDeadlines(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	equal(t, err, nil)
	for _, c := range [][3]string{
		{"2030-01-15T22:00:30-05:00", "07:00", "2030-01-16T07:00:00-05:00"},
		{"2030-01-15T06:59:59-05:00", "7am", "2030-01-15T07:00:00-05:00"},
		{"2030-01-15T07:00:00-05:00", "7:00", "2030-01-16T07:00:00-05:00"},
		{"2030-01-15T22:00:00-05:00", "12 AM", "2030-01-16T00:00:00-05:00"},
		{"2030-01-15T22:00:00-05:00", "2030-01-20 7:30pm", "2030-01-20T19:30:00-05:00"},
		{"2030-01-15T22:00:00-05:00", "2030-01-20T07:00:00Z", "2030-01-20T07:00:00Z"},
		{"2030-01-15T22:00:00-05:00", "2030/01/20 07:00", "2030-01-20T07:00:00-05:00"},
		{"2030-01-15T22:00:00-05:00", "20 Jan 2030 07:00", "2030-01-20T07:00:00-05:00"},
		{"2030-01-15T22:00:00-05:00", "January 20, 2030, 7am", "2030-01-20T07:00:00-05:00"},
		// The night that is an hour short, and the half past two that never comes.
		{"2030-03-09T22:00:00-05:00", "07:00", "2030-03-10T07:00:00-04:00"},
		{"2030-03-10T01:45:00-05:00", "02:30", "2030-03-10T03:00:00-04:00"},
		// The night that is an hour long, and the half past one that comes twice.
		{"2030-11-02T22:00:00-04:00", "07:00", "2030-11-03T07:00:00-05:00"},
		{"2030-11-03T01:45:00-04:00", "01:30", "2030-11-03T01:30:00-05:00"},
	} {
		from, err := time.Parse(time.RFC3339, c[0])
		equal(t, err, nil)
		got, err := ParseTime(c[1], from.In(zone))
		equal(t, err, nil)
		equal(t, got.Format(time.RFC3339), c[2])
	}
	for v, want := range map[any]string{"7": "not a time", "25:00": "not a time", "01/02/2031 07:00": "not a time", "2030-02-01": "not a time", "2020-01-01 07:00": "has passed", int64(7): "07:00"} {
		_, err := ParseTime(v, now)
		fails(t, err, want)
	}
}
