package decode

import (
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
)

func TestMeter(t *testing.T) {
	var m Meter
	m.Sent(4000)
	if got := m.Usage(); got != (episode.Usage{}) {
		t.Errorf("a request with no reply is estimated at %+v", got)
	}
	m.Said(100)
	m.Said(100)
	m.Sent(400)
	m.Said(1)
	m.Sent(9999)
	want := episode.Usage{InputTokens: 1100, OutputTokens: 51, CacheReadTokens: 1050, Estimated: true}
	if got := m.Usage(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
