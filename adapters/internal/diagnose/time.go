package diagnose

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a minimal container has no zone files

	"github.com/vigil/vigil/internal/text/match"
)

const (
	// clockGrace is how long ago a clock time may have passed and still mean
	// today. Reading it as tomorrow would cost the whole night.
	clockGrace = 15 * time.Minute
	// dateGrace is the same for a date with no year.
	dateGrace = 7 * 24 * time.Hour

	monthNames   = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	weekdayNames = "sun|mon|tue|wed|thu|fri|sat"
	monthPattern = `(?P<month>` + monthNames + `)[a-z]*\.?`
	dayPattern   = `(?P<day>\d{1,2})(?:st|nd|rd|th)?\b`
	yearPattern  = `(?:,?\s+(?P<year>\d{4})\b)?`
	gapPattern   = `[\s,]*(?:at\s+)?`
)

var (
	dayName = match.Regexp(`(?i)^(?:(?P<near>today|tomorrow)|(?P<weekday>` + weekdayNames + `)(?:[a-z]*day|[a-z]{0,2}))\b\.?` + gapPattern)
	dates   = []func() *regexp.Regexp{
		match.Regexp(`^(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)T?` + gapPattern),
		match.Regexp(`(?i)^` + monthPattern + `\s+` + dayPattern + yearPattern + gapPattern),
		match.Regexp(`(?i)^` + dayPattern + `\s+(?:of\s+)?` + monthPattern + yearPattern + gapPattern),
	}
	clockTime = match.Regexp(`(?i)^(?:(?P<word>noon|midnight)|(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?(?:\s*(?P<half>[ap])\.?m\b\.?)?)`)
	zoneShift = match.Regexp(`^\s*\(?(?:UTC|GMT)?(?P<sign>[+-])(?P<hour>\d{1,2})(?::?(?P<minute>\d\d))?\b`)
	zoneName  = match.Regexp(`^\s*\(?(?P<name>[A-Z][A-Za-z]+(?:/[\w+-]+){1,2}|Z|UTC|[A-Z]{1,3}T)\b`)

	// zoneAbbreviations lists the common ones that the zone database lacks.
	zoneAbbreviations = map[string]string{
		"Z": "UTC", "PT": "America/Los_Angeles", "MT": "America/Denver", "CT": "America/Chicago", "ET": "America/New_York",
		"PST": "Etc/GMT+8", "PDT": "Etc/GMT+7", "MDT": "Etc/GMT+6", "CDT": "Etc/GMT+5", "EDT": "Etc/GMT+4",
		"BST": "Etc/GMT-1", "CEST": "Etc/GMT-2", "EEST": "Etc/GMT-3", "JST": "Asia/Tokyo",
	}
)

// fields holds the named groups of a match.
type fields map[string]string

func (f fields) number(name string) int {
	n, _ := strconv.Atoi(f[name]) // an absent group is zero
	return n
}

// take matches the first pattern that fits the start of the text, and consumes it.
func take(text *string, patterns ...func() *regexp.Regexp) fields {
	for _, pattern := range patterns {
		if match := pattern().FindStringSubmatch(*text); match != nil {
			found := fields{}
			for i, name := range pattern().SubexpNames() {
				found[name] = match[i]
			}
			*text = (*text)[len(match[0]):]
			return found
		}
	}
	return nil
}

// parseTime reads "[weekday] [date] [clock time] [zone]" from the start of text. It gives zero if there is none.
func parseTime(text string, now time.Time) (_ time.Time, zoneNamed bool) {
	named, date, clock := take(&text, dayName), take(&text, dates...), take(&text, clockTime)
	hour, ok := hourOf(clock)
	if !ok && (date == nil || clock != nil) {
		return time.Time{}, false
	}
	zone, ok := zoneOf(text)
	if !ok {
		return time.Time{}, false
	}
	zoneNamed, zone = zone != nil, cmp.Or(zone, now.Location())
	now = now.In(zone)
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, hour, clock.number("minute"), clock.number("second"), 0, zone)
	}

	if date != nil {
		month := time.Month(cmp.Or(date.number("month"), position(monthNames, date["month"])+1))
		for _, year := range []int{now.Year() - 1, now.Year(), now.Year() + 1} {
			at := on(cmp.Or(date.number("year"), year), month, date.number("day"))
			if at.Month() == month && (date["year"] != "" || now.Sub(at) <= dateGrace) {
				return at, zoneNamed
			}
		}
		return time.Time{}, false
	}
	switch strings.ToLower(named["near"]) {
	case "today":
		return on(now.Date()), zoneNamed
	case "tomorrow":
		return on(now.Year(), now.Month(), now.Day()+1), zoneNamed
	}
	for days := -1; days <= 7; days++ {
		at := on(now.Year(), now.Month(), now.Day()+days)
		if now.Sub(at) <= clockGrace && (named == nil || int(at.Weekday()) == position(weekdayNames, named["weekday"])) {
			return at, zoneNamed
		}
	}
	return time.Time{}, false
}

// position finds a three-letter name in a list of them.
func position(names, name string) int {
	return strings.Index(names, strings.ToLower(name)) / len("jan|")
}

// hourOf gives the hour on a 24-hour clock. A bare number is not a time.
func hourOf(clock fields) (int, bool) {
	hour := clock.number("hour")
	switch half := strings.ToLower(clock["half"]); {
	case strings.EqualFold(clock["word"], "noon"):
		return 12, true
	case clock["word"] != "":
		return 0, true
	case clock.number("minute") > 59 || clock.number("second") > 59:
		return 0, false
	case half == "a":
		return hour % 12, hour >= 1 && hour <= 12
	case half == "p":
		return hour%12 + 12, hour >= 1 && hour <= 12
	}
	return hour, clock["minute"] != "" && hour < 24
}

// zoneOf is nil if the text names no zone. It fails on one that it does not know: no reset time is better than a wrong one.
func zoneOf(text string) (*time.Location, bool) {
	if shift := take(&text, zoneShift); shift != nil {
		seconds := shift.number("hour")*3600 + shift.number("minute")*60
		if shift["sign"] == "-" {
			seconds = -seconds
		}
		return time.FixedZone("", seconds), shift.number("hour") <= 14 && shift.number("minute") < 60
	}
	if named := take(&text, zoneName); named != nil {
		zone, err := time.LoadLocation(cmp.Or(zoneAbbreviations[named["name"]], named["name"]))
		return zone, err == nil
	}
	return nil, true
}
