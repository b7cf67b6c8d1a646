package diagnose

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/text/match"
)

// maxDelay keeps an absurd number from overflowing a Duration.
const maxDelay = 366 * 24 * time.Hour

var (
	waitPhrase = match.Regexp(`(?i)\b(resets?|renews?|retry(?:[ -]after|delay)?|try again|regain access|available again|until|wait)\b["\s:]*(?:(?:at|on|in|after|for|about)\s+)*`)
	// Some CLIs append the reset time to the message as "|<epoch>".
	epochSuffix = match.Regexp(`\|\s*(\d{10})(?:\d{3})?\b`)
	// A quoted header gives its seconds with no unit.
	retryHeader = match.Regexp(`(?i)\bretry-after['"]?\s*[:=]\s*['"]?(\d+)(?:$|[\s'",;)}])`)
	delayPart   = match.Regexp(`(?i)^(?:[\s,]|and\b)*(\d+(?:\.\d+)?)\s*([a-z]+)`)
)

// wait is a moment or a delay named in prose.
type wait struct {
	at    time.Time
	delay time.Duration
	// isReset tells "resets in 2h" from "retry in 2s".
	isReset bool
	// noZone marks a moment that was read in this machine's zone for want of another.
	noZone bool
}

func (w wait) found() bool { return !w.at.IsZero() || w.delay > 0 }

// findWait finds when the text says that a limit lifts. A time with no zone is read
// in now's, and lies in the past if the reset has only just happened.
func findWait(text string, now time.Time) wait {
	text = typography.Replace(text)
	if match := epochSuffix().FindStringSubmatch(text); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64) // ten digits
		return wait{at: time.Unix(seconds, 0).In(now.Location())}
	}
	for _, cue := range waitPhrase().FindAllStringSubmatchIndex(text, -1) {
		rest := text[cue[1]:]
		if delay := parseDelay(rest); delay > 0 {
			return wait{delay: delay, isReset: strings.HasPrefix(strings.ToLower(text[cue[2]:cue[3]]), "reset")}
		}
		if at, named := parseTime(rest, now); !at.IsZero() {
			return wait{at: at, noZone: !named}
		}
	}
	if match := retryHeader().FindStringSubmatch(text); match != nil {
		return wait{delay: parseRetryAfter(match[1], now)}
	}
	return wait{}
}

// parseDelay reads "6h22m0s" or "2 days, 3 hours" from the start of text.
func parseDelay(text string) time.Duration {
	var total float64
	for {
		match := delayPart().FindStringSubmatch(text)
		if match == nil {
			break
		}
		count, err := strconv.ParseFloat(match[1], 64)
		unit := delayUnit(strings.ToLower(match[2]))
		if err != nil || unit == 0 {
			break
		}
		total += count * float64(unit)
		text = text[len(match[0]):]
	}
	return time.Duration(min(total, float64(maxDelay)))
}

func delayUnit(name string) time.Duration {
	switch name {
	case "ms", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	}
	return 0
}

// RetryAfter is the wait that a response's headers ask for, or zero. Their names are in lower case.
func RetryAfter(headers map[string]string, now time.Time) time.Duration {
	return cmp.Or(parseDelay(headers["retry-after-ms"]+"ms"), parseRetryAfter(headers["retry-after"], now))
}

// parseRetryAfter reads a Retry-After header: seconds, or an HTTP date. It is zero
// for a date that has passed and for anything unreadable.
func parseRetryAfter(header string, now time.Time) time.Duration {
	header = strings.TrimSpace(header)
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), maxDelay)
	}
	return 0
}
