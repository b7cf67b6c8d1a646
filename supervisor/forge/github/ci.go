package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
	"github.com/vigil/vigil/supervisor/forge"
)

// result is how a workflow run, a job, a step or another app's check stands.
type result struct {
	ID                       int64
	Name, Status, Conclusion string
	URL                      string `json:"html_url"`
	Workflow                 int64  `json:"workflow_id"`
	Steps                    []result
	App                      struct{ Slug string }
}

func (r result) awaitsApproval() bool {
	return r.Status == "waiting" || r.Status == "action_required" || r.Conclusion == "action_required"
}

func (r result) running() bool { return r.Status != "completed" && !r.awaitsApproval() }

func (r result) passed() bool {
	return slices.Contains([]string{"success", "skipped", "neutral"}, r.Conclusion)
}

// CI reads the commit's runs of GitHub Actions, and what other services have said of it.
func (c *Client) CI(ctx context.Context, repository forge.Repository, commit string) (ci forge.CI, _ error) {
	pages, err := getAll[struct {
		Runs []result `json:"workflow_runs"`
	}](ctx, c, repository, "actions/runs", "head_sha="+commit+"&")
	if err != nil {
		return ci, err
	}
	var runs []result
	for _, page := range pages {
		runs = append(runs, page.Runs...)
	}
	for _, run := range runs {
		ci.Seen, ci.Running = true, ci.Running || run.running()
		replaced := slices.ContainsFunc(runs, func(other result) bool {
			return other.Workflow == run.Workflow && other.ID > run.ID && other.Conclusion != "skipped"
		})
		switch {
		case replaced, run.running(), run.passed():
		case run.awaitsApproval():
			ci.Stuck = append(ci.Stuck, clip.Line(run.Name, 100)+" awaits approval")
		default:
			if err := c.addFailures(ctx, repository, run, &ci); err != nil {
				return ci, err
			}
		}
	}
	return ci, c.addOtherServices(ctx, repository, commit, &ci)
}

// addFailures goes by the steps. A job that fails may get the whole run cancelled, and a run may fail with no step to blame.
func (c *Client) addFailures(ctx context.Context, repository forge.Repository, run result, ci *forge.CI) error {
	pages, err := getAll[struct{ Jobs []result }](ctx, c, repository, fmt.Sprintf("actions/runs/%d/jobs", run.ID), "filter=latest&")
	before := len(ci.Failures)
	for _, page := range pages {
		for _, job := range page.Jobs {
			if i := slices.IndexFunc(job.Steps, func(step result) bool { return step.Conclusion == "failure" }); i >= 0 && !job.passed() {
				ci.Failures = append(ci.Failures, forge.Failure{Workflow: run.Name, Job: job.Name, Step: job.Steps[i].Name, URL: job.URL, ID: job.ID})
			}
		}
	}
	if why := " failed, with no failing step"; len(ci.Failures) == before {
		if run.Conclusion == "cancelled" {
			why = " was cancelled"
		}
		ci.Stuck = append(ci.Stuck, clip.Line(run.Name, 100)+why)
	}
	return err
}

// addOtherServices can only wait for those, as their logs are elsewhere. Some kinds of token cannot see them at all.
func (c *Client) addOtherServices(ctx context.Context, repository forge.Repository, commit string, ci *forge.CI) error {
	checks, checksErr := getAll[struct {
		Runs []result `json:"check_runs"`
	}](ctx, c, repository, "commits/"+commit+"/check-runs", "")
	statuses, statusErr := getAll[struct {
		Statuses []struct{ Context, State string }
	}](ctx, c, repository, "commits/"+commit+"/status", "")
	for _, err := range []error{checksErr, statusErr} {
		if err != nil && !errors.Is(err, errForbidden) && !errors.Is(err, forge.ErrNotFound) {
			return err
		}
	}
	add := func(name string, passed, pending bool) {
		// Some wait for a person, such as for a signature, so none of them holds up other work.
		if ci.Seen = true; !passed {
			ci.Stuck = append(ci.Stuck, clip.Line(name, 100)+map[bool]string{true: " is pending", false: " failed, outside GitHub Actions"}[pending])
		}
	}
	for _, page := range checks {
		for _, check := range page.Runs {
			if check.App.Slug != "github-actions" {
				add(check.Name, check.passed(), check.running() || check.awaitsApproval())
			}
		}
	}
	for _, page := range statuses {
		for _, status := range page.Statuses {
			add(status.Context, status.State == "success", status.State == "pending")
		}
	}
	return nil
}

// Log gives the steps of a job that failed, as plain text.
func (c *Client) Log(ctx context.Context, repository forge.Repository, failure forge.Failure) (string, error) {
	const escapes = "--allow-escape-sequences"
	path := fmt.Sprintf("repos/%s/actions/jobs/%d/logs", repository.Path, failure.ID)
	r, err := c.call(ctx, repository.Host, http.MethodGet, path, nil)
	// A newer gh prints no colours without this flag, which an older one lacks.
	if err != nil && strings.Contains(err.Error(), escapes) {
		r, err = c.call(ctx, repository.Host, http.MethodGet, path, nil, escapes)
	}
	if errors.Is(err, forge.ErrNotFound) {
		return "", nil
	}
	return failedSteps(string(r.body)), err
}

var (
	decoration = match.Regexp(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[0-9;?]*[A-Za-z]|\r+$`)
	stepStart  = match.Regexp(`(?m)^(##\[group\]Run |Post job cleanup)`)
)

// failedSteps keeps each step that reported an error, or the whole log if none did.
func failedSteps(log string) string {
	log = stepStart().ReplaceAllString(decoration().ReplaceAllString(strings.ToValidUTF8(strings.ReplaceAll(log, "\x00", ""), "\ufffd"), ""), "\x00$1")
	steps := strings.Split(log, "\x00")
	if strings.Contains(log, "##[error]") {
		steps = slices.DeleteFunc(steps, func(step string) bool { return !strings.Contains(step, "##[error]") })
	}
	return strings.TrimSpace(strings.NewReplacer("##[group]", "", "##[endgroup]\n", "", "##[error]", "Error: ").Replace(strings.Join(steps, "")))
}
