package runtree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

type envelope struct {
	Seq      int64           `json:"seq"`
	At       time.Time       `json:"at"`
	AfterGap bool            `json:"after_gap,omitempty"`
	Type     string          `json:"type"`
	Data     json.RawMessage `json:"data"`
}

// checksum is a line's last JSON member. It covers all that precedes it, to catch damage that is still valid JSON.
func checksum(body []byte) []byte {
	return fmt.Appendf(nil, `,"sum":"%08x"}`+"\n", crc32.ChecksumIEEE(body))
}

const checksumSize = len(`,"sum":"01234567"}` + "\n")

func encodeRecord(record state.Record, mask func([]byte) []byte) ([]byte, error) {
	data, err := json.Marshal(record.Event)
	if err != nil {
		return nil, err
	}
	if mask != nil {
		data = mask(data)
	}
	line, err := json.Marshal(envelope{record.Seq, record.At, record.AfterGap, record.Type(), data})
	if err != nil {
		return nil, err
	}
	body := line[:len(line)-1]
	return append(body, checksum(body)...), nil
}

func decodeRecord(line []byte) (state.Record, error) {
	cut := len(line) - checksumSize
	if cut < 0 || !bytes.Equal(line[cut:], checksum(line[:cut])) {
		return state.Record{}, errors.New("the record does not match its checksum")
	}
	// The data is most of a line and comes last, so cutting it off saves reading it twice.
	head, data, _ := bytes.Cut(line[:cut], []byte(`,"data":`))
	var env envelope
	if err := json.Unmarshal(append(slices.Clip(head), '}'), &env); err != nil {
		return state.Record{}, err
	}
	event, err := state.DecodeEvent(env.Type, data)
	return state.Record{Seq: env.Seq, At: env.At, AfterGap: env.AfterGap, Event: event}, err
}
