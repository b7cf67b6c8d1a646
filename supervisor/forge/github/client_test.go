package github

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestEachWayOfSayingSlowDown(t *testing.T) {
	spent := fmt.Sprint("\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: ", time.Now().Add(time.Hour).Unix())
	for _, c := range []struct {
		head    string
		failure error
		want    time.Duration
	}{
		{"HTTP/2.0 403 Forbidden\nRetry-After: 600", errors.New("gh: slow down"), 10 * time.Minute},
		{"HTTP/2.0 200 OK" + spent, nil, time.Hour},
		{"HTTP/2.0 200 OK", errors.New("gh: API rate limit exceeded"), time.Minute},
		{"HTTP/2.0 429 Too Many Requests", errors.New("gh: HTTP 429"), time.Minute},
		{"HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 9", errors.New("gh: not accessible"), 0},
	} {
		until := parseResponse(c.head + "\r\n\r\n{}").limitedUntil(c.failure)
		if got := max(time.Until(until), 0).Round(time.Minute); got != c.want {
			t.Errorf("%q: got %s, want %s", c.head, got, c.want)
		}
	}
}
