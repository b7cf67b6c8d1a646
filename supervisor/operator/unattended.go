package operator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/forge"
)

// PublishIfDue publishes a run whose operator has consented beforehand. Any number of processes may try at once.
func (o Operator) PublishIfDue(ctx context.Context, run *runtree.Run) error {
	if !run.Spec().Publish {
		return nil
	}
	lock, err := run.LockPublishing(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Release() }()
	_, err = o.publishIfDue(ctx, run)
	return err
}

// publishIfDue records why it failed, if it did. The caller holds the lock.
func (o Operator) publishIfDue(ctx context.Context, run *runtree.Run) (acted bool, _ error) {
	seen, err := run.Observe()
	if err != nil || !seen.PublishDue() {
		return false, err
	}
	isNew := seen.PullRequestURL() == ""
	plan, err := o.PlanPublication(ctx, run, Publishing{Draft: isNew})
	switch {
	case err == nil && plan.Idle():
		return false, nil
	case err == nil && plan.Push && plan.CatchUp == nil && plan.exposesUserCommits(ctx, seen.Branch):
		err = invalidf("the branch %s has commits of yours that you have not pushed, so it waits for you: vigil publish %s", plan.Branch, run.ID())
	case err == nil:
		err = o.Publish(ctx, run, plan)
	}
	if err != nil && ctx.Err() == nil && err.Error() != seen.Review.PublishError {
		err = errors.Join(err, o.record(ctx, run, state.PublishFailed{Error: o.masked(seen.Settings, err.Error())}))
		o.Spawner.Notify(run)
	}
	return true, err
}

func (plan Publication) exposesUserCommits(ctx context.Context, progress state.Branch) bool {
	newest, pushed := progress.UserCommit, cmp.Or(plan.remoteTip, progress.OnRemote)
	if plan.UserCommits > 0 {
		newest = plan.Head
	}
	return newest != "" && (pushed == "" || plan.repo.CountCommits(ctx, pushed, newest) > 0)
}

// record appends to the journal of a run that is at rest.
func (o Operator) record(ctx context.Context, run *runtree.Run, event state.Event) error {
	return o.whileDown(ctx, run, func(journal *runtree.Writer) error { return journal.Append(event) })
}

// PublishPatiently is PublishIfDue for a process that has the night. It waits out the forge as the run would a provider.
func (o Operator) PublishPatiently(ctx context.Context, run *runtree.Run) error {
	retry, began := run.Spec().Settings.Retry, time.Now()
	for pause := retry.Base; ; pause = min(2*pause, retry.Cap) {
		err := o.PublishIfDue(ctx, run)
		outage, mayPass := errors.AsType[*forge.UnavailableError](err)
		if !mayPass || time.Since(began)+pause > retry.MaxTotal {
			return err
		}
		for wake, reader := time.Now().Add(max(pause, time.Second, time.Until(outage.Until))), run.NewReader(); time.Now().Before(wake); {
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
			if seen, err := reader.Observe(nil); ctx.Err() != nil || err != nil || run.Gone() || !seen.PublishDue() {
				return err
			}
		}
	}
}
