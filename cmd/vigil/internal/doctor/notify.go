package doctor

import (
	"fmt"
	"slices"
	"sync"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/supervisor/notify"
)

// notifications finds only warnings, as a run goes on without them.
func (e *exam) notifications(s settings.Settings) []Finding {
	findings := make([][]Finding, len(s.Notify.Targets))
	var sending sync.WaitGroup
	for n, target := range s.Notify.Targets {
		sending.Go(func() {
			finding := found(Fine, "is set up; --live sends a test")
			_, err := config.FindAddress(target, n, e.Env)
			if err == nil && e.Live {
				finding, err = found(Fine, "took a test notification"), notify.Test(e.ctx, s, n, e.Env)
			}
			if err != nil {
				finding = fromMessage(Warning, err.Error(), "correct this target under [[notify]] in your config file")
			}
			findings[n] = about("notify", fmt.Sprintf("%d (%s)", n+1, target.Kind), finding)
		})
	}
	sending.Wait()
	return slices.Concat(findings...)
}
