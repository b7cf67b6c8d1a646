package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/internal/text/mask"
)

const (
	retries        = 3
	attemptTimeout = 10 * time.Second
	maxStderr      = 16 << 10
)

// sender speaks to one target.
type sender struct {
	settings settings.Settings
	// n is the target's place in the settings.
	n   int
	env map[string]string
	// transport is nil for the usual one.
	transport http.RoundTripper
}

func (s sender) target() settings.Target { return s.settings.Notify.Targets[s.n] }

// Test sends one notice to target n, from 0, and does not retry.
func Test(ctx context.Context, s settings.Settings, n int, env map[string]string) error {
	return sender{settings: s, n: n, env: env}.send(ctx, 0, notice{
		ID: "test/" + rand.Text(), Occasion: "test", At: time.Now().UTC(), URL: s.Notify.PublicURL,
		Title: "A test from vigil", Message: "Notifications reach you here.",
	})
}

// send tries again after 1, 4 and 16 seconds, as far as retries allows.
func (s sender) send(ctx context.Context, retries uint64, n notice) error {
	to, err := config.FindAddress(s.target(), s.n, s.env)
	if err != nil {
		return err
	}
	masker := mask.New(s.secrets())
	n = n.sanitized(masker.String)
	pauses := backoff.NewExponentialBackOff(backoff.WithInitialInterval(time.Second), backoff.WithMultiplier(4), backoff.WithRandomizationFactor(0))
	err = backoff.Retry(func() error {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		if s.target().Kind == settings.CommandTarget {
			return s.run(ctx, n)
		}
		return s.post(ctx, to, n)
	}, backoff.WithContext(backoff.WithMaxRetries(pauses, retries), ctx))
	if err != nil {
		return errors.New(clip.Line(inert.Text(masker.String(err.Error())), messageSize))
	}
	return nil
}

// secrets includes every target's, so that none learns another's.
func (s sender) secrets() []string {
	secrets := machine.Secrets(s.settings, s.env)
	for n, target := range s.settings.Notify.Targets {
		if to, err := config.FindAddress(target, n, s.env); err == nil {
			secrets = append(secrets, to.URL, to.Token)
		}
	}
	return secrets
}

func (s sender) post(ctx context.Context, to config.Address, n notice) error {
	post, err := request(ctx, s.target().Kind, to, n)
	if err != nil {
		return backoff.Permanent(withoutURL(err))
	}
	// A redirect would take the notice to a host that the operator did not name.
	client := http.Client{Transport: s.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(post)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the receiver gave no answer within %s", attemptTimeout)
	} else if err != nil {
		return withoutURL(err)
	}
	_ = response.Body.Close()
	refusal := fmt.Errorf("the receiver answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch code := response.StatusCode; {
	case code/100 == 2:
		return nil
	case code/100 == 3:
		return backoff.Permanent(fmt.Errorf("%w; redirects are not followed, so give the final URL", refusal))
	case code/100 == 5 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return refusal
	}
	return backoff.Permanent(refusal)
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// run has no sandbox, so it starts away from the workspace, where an agent could have planted a script.
func (s sender) run(ctx context.Context, n notice) error {
	input, err := json.Marshal(n)
	if err != nil {
		return backoff.Permanent(err)
	}
	stderr := clip.Buffer{Head: maxStderr}
	ran, err := process.Job{
		Command: s.target().Command, Name: "vigil-notify", Shell: s.settings.Shell, Dir: string(os.PathSeparator), Env: s.env,
		Marker: "VIGIL_NOTICE_MARKER=" + rand.Text(), Stdin: string(input) + "\n", Stderr: &stderr, Stop: ctx.Done(), Grace: time.Second,
	}.Run()
	switch {
	case ran.Stopped:
		return fmt.Errorf("the command did not end within %s", attemptTimeout)
	case ran.Code != 0:
		how := cmp.Or(ran.Signal, fmt.Sprint("exit ", ran.Code))
		return errors.New(strings.TrimSuffix("the command ended with "+how+": "+strings.TrimSpace(stderr.String()), ": "))
	}
	return cmp.Or(ran.StartErr, err)
}
