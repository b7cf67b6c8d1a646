// Package when puts times and durations into words.
package when

import (
	"strings"
	"time"
)

// Moment names the zone, as the text may be read on a device in another.
func Moment(at time.Time) string { return at.Format("Jan 2 15:04 MST") }

// Duration is written as a user would set it, with no units that are zero at its end.
func Duration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
