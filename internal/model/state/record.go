package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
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

// Event is something that happened to a run. The set is closed, and a type
// switch over it that has no default case must name every kind: a test says so.
type Event interface{ apply(s *State, at time.Time) }

// kinds maps each type's name in the journal to its event. The names are part of the on-disk format.
var kinds = map[string]Event{
	"opened": Opened{}, "worker_started": WorkerStarted{}, "noted": Noted{}, "ended": Ended{}, "dequeued": Dequeued{}, "archived": Archived{},
	"moved": Moved{}, "rebuilt": Rebuilt{}, "rested": Rested{}, "store_outage": StoreOutage{}, "removed": Removed{},
	"round_started": RoundStarted{}, "round_ended": RoundEnded{}, "escalated": Escalated{}, "deescalated": Deescalated{},
	"episode_started": EpisodeStarted{}, "episode_ended": EpisodeEnded{}, "gave_up": GaveUp{}, "tool_decided": ToolDecided{}, "host_refused": HostRefused{}, "hooks_fired": HooksFired{},
	"checkpointed": Checkpointed{}, "scan_failed": ScanFailed{}, "put_back": PutBack{}, "set_aside": SetAside{}, "restored": Restored{},
	"surveyed": Surveyed{}, "switched": Switched{}, "breach": Breach{}, "closing_started": ClosingStarted{}, "closing_proof": ClosingProof{},
	"cloned": Cloned{}, "set_up": SetUp{}, "committed": Committed{}, "fetched": Fetched{}, "published": Published{},
	"replied": Replied{}, "followed": Followed{}, "publish_failed": PublishFailed{},
	"rejected": Rejected{}, "revert_started": RevertStarted{}, "reverted": Reverted{}, "measure_started": MeasureStarted{}, "measured": Measured{}, "chase_ended": ChaseEnded{},
	"divided": Divided{}, "task_started": TaskStarted{}, "task_seen": TaskSeen{}, "task_set_aside": TaskSetAside{}, "tasks_halted": TasksHalted{},
	"landing_started": LandingStarted{}, "merged": Merged{}, "landed": Landed{}, "task_returned": TaskReturned{}, "kin_spent": KinSpent{},
	"base_moved": BaseMoved{}, "rebase_started": RebaseStarted{}, "carry_started": CarryStarted{}, "carried": Carried{},
	"checks_added": ChecksAdded{}, "checks_started": ChecksStarted{}, "checked": Checked{}, "services_tended": ServicesEnsured{}, "screenshot": Screenshot{},
	"held": Held{}, "wait_started": WaitStarted{}, "wait_ended": WaitEnded{}, "limit_heeded": LimitAdopted{}, "limit_lifted": LimitLifted{},
	"gate_opened": GateOpened{}, "gate_lapsed": GateLapsed{}, "commanded": Commanded{},
}

// Kinds has the zero value of every kind of event.
func Kinds() []Event { return slices.Collect(maps.Values(kinds)) }

// Type is the record's type as the journal spells it.
func (r Record) Type() string {
	for name, kind := range kinds {
		if reflect.TypeOf(kind) == reflect.TypeOf(r.Event) {
			return name
		}
	}
	return ""
}

// ErrUnknownType is a record that only a newer vigil can read.
var ErrUnknownType = errors.New("unknown record type")

// DecodeEvent reads the JSON data of a record of this type.
func DecodeEvent(name string, data []byte) (Event, error) {
	kind, known := kinds[name]
	if !known {
		return nil, fmt.Errorf("%w %q", ErrUnknownType, name)
	}
	event := reflect.New(reflect.TypeOf(kind))
	err := json.Unmarshal(data, event.Interface())
	return event.Elem().Interface().(Event), err
}
