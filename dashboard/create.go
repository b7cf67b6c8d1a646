package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/supervisor/operator"
)

const maxSuggestions = 200

func (s *server) describeServer(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, serverJSON{Version: s.Version, Now: time.Now().UTC(), OnlyRun: s.OnlyRun, CanCreate: len(s.Roots) > 0, Store: s.Store})
}

func (s *server) describeOptions(w http.ResponseWriter, r *http.Request) error {
	options := optionsJSON{Roots: orEmpty(s.Roots), Workspaces: s.suggestions(), Agents: []agentJSON{}}
	for _, agent := range s.Operator.Agents() {
		options.Agents = append(options.Agents, agentJSON(agent))
	}
	var err error
	if options.Defaults, options.Warnings, err = s.defaults(r.URL.Query().Get("workspace")); err != nil {
		options.Problem, _ = inFields(err)
	}
	return reply(w, options)
}

func (s *server) defaults(workspace string) (_ *defaultsJSON, warnings []string, err error) {
	if workspace != "" {
		if workspace, err = s.allowedWorkspace(workspace); err != nil {
			return nil, nil, err
		}
	}
	settings, warnings, err := s.Operator.Defaults(workspace)
	if err != nil {
		return nil, nil, err
	}
	return &defaultsJSON{Mode: settings.Mode, Checks: orEmpty(settings.Checks), Roles: roleChoices(settings), Budget: describeBudget(settings.Budget)}, warnings, nil
}

func (s *server) suggestions() []string {
	dirs := []string{}
	suggest := func(dir string) {
		if len(dirs) < maxSuggestions && s.withinRoots(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	rows, _, _ := s.runs.Rows(false)
	for _, row := range rows {
		suggest(row.Project)
	}
	for _, root := range s.Roots {
		suggest(root)
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				suggest(filepath.Join(root, entry.Name()))
			}
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		_, unusable := s.Operator.Workspace(dir)
		return unusable != nil
	})
}

func (s *server) withinRoots(resolved string) bool {
	return slices.ContainsFunc(s.Roots, func(root string) bool { return paths.Within(resolved, root) })
}

// allowedWorkspace resolves a workspace. It reveals nothing about a path outside the roots.
func (s *server) allowedWorkspace(dir string) (string, error) {
	if len(s.Roots) == 0 {
		return "", problemf(http.StatusForbidden, "this server creates no runs; start vigil serve with --workspace-root DIR")
	}
	dir = config.ExpandHome(dir, s.Operator.Env)
	if !filepath.IsAbs(dir) {
		return "", problemf(http.StatusBadRequest, "the workspace must be an absolute path, such as %s", s.Roots[0])
	}
	resolved, err := paths.Resolve(dir)
	if err != nil || !s.withinRoots(resolved) {
		return "", problemf(http.StatusForbidden, "the workspace %s is not a directory under %s; --workspace-root allows more", dir, strings.Join(s.Roots, " or "))
	}
	return s.Operator.Workspace(resolved)
}

func (s *server) createRun(w http.ResponseWriter, r *http.Request) (err error) {
	var body createRequest
	if _, err := readBody(w, r, &body); err != nil {
		return err
	}
	request := operator.NewRun{ID: cmp.Or(body.ID, runID(r)), Worktree: body.Worktree, Base: body.Base, Overrides: body.overrides}
	request.Queueing = operator.Queueing{Queue: body.Queue, At: body.At, After: body.After}
	request.Forging = operator.Forging{Issue: body.Issue, PullRequest: body.PR, Publish: body.Publish, Follow: body.Follow}
	// Where the work may go is for whoever started the server to say.
	if body.Store || body.TaskQueue != "" {
		if request.Storing = (operator.Storing{Store: s.Store, TaskQueue: body.TaskQueue}); s.Store == "" {
			return problemf(http.StatusBadRequest, "this server has no store; vigil serve --store gives it one")
		}
	}
	if request.Merge = body.Merge; len(body.Merge) > 0 && body.Task+body.Issue+body.PR != "" {
		return problemf(http.StatusBadRequest, "a merge has the tasks of its runs, and takes no other")
	} else if len(body.Merge) > 0 && body.Workspace == "" {
		first, err := s.Home.Find(body.Merge[0])
		if err != nil {
			return err
		}
		body.Workspace = first.Spec().Project()
		_ = first.Close()
	}
	if request.Workspace, err = s.allowedWorkspace(body.Workspace); err != nil {
		return err
	}
	if request.Task, err = text("task", body.Task); err != nil {
		return err
	}
	ctx, cancel := detached(r)
	defer cancel()
	run, started, err := s.Operator.Begin(ctx, s.Home, request)
	if errors.Is(err, operator.ErrDifferent) && body.ID == "" {
		return errKeyReused
	} else if err != nil {
		return err
	}
	defer run.Close()
	seen, err := run.Observe()
	if err != nil {
		return err
	}
	status := http.StatusOK
	if started.Action == operator.Created {
		status = http.StatusCreated
	}
	w.Header().Set("Location", apiRoot+"/runs/"+run.ID())
	return send(w, status, encode(createdJSON{runJSON: describeRun(seen, s.Operator), Notes: started.Notes, Warnings: started.Warnings}))
}
