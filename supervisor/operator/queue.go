package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Queueing leaves a new run for a server to start. At and After each imply Queue.
type Queueing struct {
	Queue bool
	// At is a time as the operator wrote it, and After a run's id or a prefix of it.
	At, After string
}

// Wanted reports whether the run is to be queued.
func (q Queueing) Wanted() bool { return q != Queueing{} }

// ticket is nil for a run that starts at once.
func (q Queueing) ticket(home *runtree.Home) (*state.Ticket, error) {
	if !q.Wanted() {
		return nil, nil
	}
	at, err := config.ParseTime(q.At, time.Now())
	if err != nil {
		return nil, invalidf("%s: %w", option("at"), err)
	}
	ticket := &state.Ticket{At: at.UTC()}
	if q.After == "" {
		return ticket, nil
	}
	earlier, err := home.Find(q.After)
	if err != nil {
		return nil, invalidf("%s: %w; vigil list shows the ids", option("after"), err)
	}
	ticket.After = earlier.ID()
	return ticket, earlier.Close()
}

// justMissed warns of a time of day that went by a moment ago, and so means tomorrow.
func justMissed(ticket state.Ticket, now time.Time) []string {
	if wait := ticket.At.Sub(now); wait < 22*time.Hour || wait > 24*time.Hour {
		return nil
	}
	return []string{"that time has passed today, so it means tomorrow; vigil resume starts the run now"}
}

// earliestStart is what a deadline such as 07:00 counts from.
func earliestStart(spec state.Spec) time.Time {
	if spec.Queue != nil && !spec.Queue.At.IsZero() {
		return spec.Queue.At.Local()
	}
	return time.Now()
}

// QueueWarnings says what keeps those of the runs that are queued or followed from going by themselves, as things stand.
func (o Operator) QueueWarnings(home *runtree.Home, runs []view.Summary) (warnings []string) {
	for _, summary := range runs {
		if summary.Following {
			if _, up := home.Server(); !up {
				warnings = append(warnings, noFollower)
			}
		}
		if summary.Status != state.Queued {
			continue
		}
		if run, err := home.Open(summary.ID); err == nil {
			warnings = append(warnings, o.queueObstacles(run)...)
			_ = run.Close()
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

func (o Operator) queueObstacles(run *runtree.Run) []string {
	warnings := blockedByEarlier(run)
	if _, up := run.Home().Server(); !up {
		return append(warnings, "no server is up, so queued runs wait until you start one: vigil serve")
	}
	names, known := run.Home().ServerVariables()
	if !known {
		return warnings
	}
	// Only the names of the server's variables are known. Where a value matters, it is taken to be ours.
	there := map[string]string{}
	for _, name := range names {
		there[name] = cmp.Or(o.Env[name], "unknown")
	}
	const fix = "restart vigil serve with the variables that the run was queued with"
	s := run.Spec().Settings
	if drift := machine.Drift(s, o.Registry, there); len(drift) > 0 {
		warnings = append(warnings, fmt.Sprintf("run %s will stop at an environment gate unless you %s. In the server: %s", run.ID(), fix, strings.Join(drift, " ")))
	}
	for _, target := range s.Notify.Targets {
		for _, name := range []string{target.URLEnv, target.TokenEnv} {
			if name != "" && there[name] == "" {
				warnings = append(warnings, fmt.Sprintf("the server lacks %s, so queued runs cannot notify you by %s; %s", name, target.Kind, fix))
			}
		}
	}
	return warnings
}

// blockedByEarlier says if the run waits for one that will not complete by itself.
func blockedByEarlier(run *runtree.Run) []string {
	after := run.Spec().Queue.After
	if after == "" {
		return nil
	}
	var seen runtree.Observation
	earlier, err := run.Home().Open(after)
	if err == nil {
		seen, err = earlier.Observe()
		_ = earlier.Close()
	}
	switch {
	case err != nil:
		return []string{fmt.Sprintf("run %s waits for a run that cannot complete (%v); to start it anyway: vigil resume %[1]s", run.ID(), err)}
	case seen.Status.Ended() && !seen.Standing.Proven:
		return []string{fmt.Sprintf("run %s waits for run %s, which is %s; go on with that (vigil resume %[2]s), or start without it (vigil resume %[1]s)", run.ID(), after, seen.Standing.Label)}
	}
	return nil
}
