package runtree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"
)

// Record is one line of the journal.
type Record struct {
	// Seq counts from 1 with no gaps.
	Seq int64
	At  time.Time
	// AfterGap marks a writer's first record: nobody was at work since the one before.
	AfterGap bool
	Event    Event
}

// Event is something that happened to a run. The set is closed.
type Event interface {
	name() string
	apply(s *State, at time.Time)
}

type envelope struct {
	Seq      int64           `json:"seq"`
	At       time.Time       `json:"at"`
	AfterGap bool            `json:"after_gap,omitempty"`
	Type     string          `json:"type"`
	Data     json.RawMessage `json:"data"`
}

var errUnknownEvent = errors.New("unknown record type")

// seal is a line's last member: a checksum of all that precedes it, which
// catches damage that is still valid JSON.
func seal(body []byte) []byte {
	return fmt.Appendf(nil, `,"sum":"%08x"}`+"\n", crc32.ChecksumIEEE(body))
}

const sealSize = len(`,"sum":"01234567"}` + "\n")

func encodeRecord(record Record, mask func([]byte) []byte) ([]byte, error) {
	data, err := json.Marshal(record.Event)
	if err != nil {
		return nil, err
	}
	if mask != nil {
		data = mask(data)
	}
	line, err := json.Marshal(envelope{record.Seq, record.At, record.AfterGap, record.Event.name(), data})
	if err != nil {
		return nil, err
	}
	body := line[:len(line)-1]
	return append(body, seal(body)...), nil
}

func decodeRecord(line []byte) (Record, error) {
	cut := len(line) - sealSize
	if cut < 0 || !bytes.Equal(line[cut:], seal(line[:cut])) {
		return Record{}, errors.New("the record does not match its checksum")
	}
	// The data is last and is the bulk, so cutting it out saves scanning it twice.
	head, data, _ := bytes.Cut(line[:cut], []byte(`,"data":`))
	env, err := decodeHead(head)
	if err != nil {
		return Record{}, err
	}
	decode, ok := decoders[env.Type]
	if !ok {
		return Record{}, fmt.Errorf("%w %q", errUnknownEvent, env.Type)
	}
	event, err := decode(data)
	return Record{Seq: env.Seq, At: env.At, AfterGap: env.AfterGap, Event: event}, err
}

// decodeHead takes an envelope's members up to its data, exactly as encodeRecord
// writes them. Through encoding/json they would cost about a fifth of a fold.
func decodeHead(head []byte) (env envelope, err error) {
	rest, hasSeq := bytes.CutPrefix(head, []byte(`{"seq":`))
	seq, rest, _ := bytes.Cut(rest, []byte(`,"at":"`))
	at, rest, _ := bytes.Cut(rest, []byte(`",`))
	rest, env.AfterGap = bytes.CutPrefix(rest, []byte(`"after_gap":true,`))
	rest, hasType := bytes.CutPrefix(rest, []byte(`"type":"`))
	name, rest, closed := bytes.Cut(rest, []byte(`"`))
	env.Type = string(name)
	env.Seq, err = strconv.ParseInt(string(seq), 10, 64)
	if err != nil || !hasSeq || !hasType || !closed || len(rest) > 0 || env.At.UnmarshalText(at) != nil {
		return envelope{}, errors.New("the record does not begin with its seq, time and type")
	}
	return env, nil
}

type decoder func(data []byte) (Event, error)

func register[E Event](table map[string]decoder) {
	var zero E
	table[zero.name()] = func(data []byte) (Event, error) {
		var event E
		err := json.Unmarshal(data, &event)
		return event, err
	}
}

var decoders = func() map[string]decoder {
	table := map[string]decoder{}
	for _, add := range []func(map[string]decoder){
		register[Opened], register[WorkerStarted], register[Noted], register[Ended],
		register[RoundStarted], register[RoundEnded], register[Escalated], register[Deescalated],
		register[Dequeued], register[LimitHeeded], register[LimitLifted],
		register[EpisodeStarted], register[EpisodeEnded], register[GaveUp],
		register[Checkpointed], register[ScanFailed], register[PutBack], register[SetAside],
		register[Cloned], register[SetUp], register[Committed], register[Fetched], register[Restored], register[Published],
		register[ChecksStarted], register[Checked], register[ServicesTended], register[Screenshot],
		register[Held], register[WaitStarted], register[WaitEnded],
		register[GateOpened], register[GateLapsed], register[Commanded],
		register[ToolDecided], register[HooksFired],
	} {
		add(table)
	}
	return table
}()
