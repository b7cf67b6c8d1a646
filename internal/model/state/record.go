package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"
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

// Type is the record's type as the journal spells it.
func (r Record) Type() string { return r.Event.name() }

// Event is something that happened to a run. The set is closed, and a type
// switch over it that has no default case must name every kind: a test says so.
type Event interface {
	name() string
	apply(s *State, at time.Time)
}

// Kinds has the zero value of every kind of event.
func Kinds() []Event {
	return []Event{
		Opened{}, WorkerStarted{}, Noted{}, Ended{}, Dequeued{},
		RoundStarted{}, RoundEnded{}, Escalated{}, Deescalated{},
		EpisodeStarted{}, EpisodeEnded{}, GaveUp{}, ToolDecided{}, HooksFired{},
		Checkpointed{}, ScanFailed{}, PutBack{}, SetAside{}, Restored{},
		Cloned{}, SetUp{}, Committed{}, Fetched{}, Published{},
		ChecksStarted{}, Checked{}, ServicesEnsured{}, Screenshot{},
		Held{}, WaitStarted{}, WaitEnded{}, LimitAdopted{}, LimitLifted{},
		GateOpened{}, GateLapsed{}, Commanded{},
	}
}

// ErrUnknownType is a record that only a newer vigil can read.
var ErrUnknownType = errors.New("unknown record type")

var typesByName = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, kind := range Kinds() {
		types[kind.name()] = reflect.TypeOf(kind)
	}
	return types
})

// DecodeEvent reads the JSON data of a record of this type.
func DecodeEvent(name string, data []byte) (Event, error) {
	kind, known := typesByName()[name]
	if !known {
		return nil, fmt.Errorf("%w %q", ErrUnknownType, name)
	}
	event := reflect.New(kind)
	err := json.Unmarshal(data, event.Interface())
	return event.Elem().Interface().(Event), err
}
