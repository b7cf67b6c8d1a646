package conformance

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	promptMark = "--prompt-canary"
	secretMark = "secret-canary"
)

// hostilePrompt is over 100 KB of text that a shell, a flag parser, YAML, a
// template or a file mention would each mangle.
func hostilePrompt() string {
	const line = promptMark + " \"double\" 'single' `tick` $(echo sub) ${HOME} %PATH% {env:HOME} {file:x} \\n \\\n" +
		"---\n- key: !!js [a, {b: *c}] # <&>\r\n\t@notes.txt naïve 日本語 🌙\u2028\n"
	return strings.Repeat(line, 100<<10/len(line)+1) + "the end"
}

// Request returns a small valid request for an executor. Its workspace, Home,
// Temp, Private directory and Env["HOME"] are empty directories with one parent.
func Request(t *testing.T) adapters.Request {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := func(name string) string {
		path := filepath.Join(root, name)
		if err := os.Mkdir(path, 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return adapters.Request{
		Prompt:    "Role: executor. Round: 1.\nSay hello.",
		Workspace: dir("workspace"),
		Access:    adapters.Edit,
		Env:       map[string]string{"HOME": dir("account")},
		Home:      dir("home"),
		Temp:      dir("temp"),
		Private:   []string{dir("state")},
	}
}

func (s Suite) hostileRequest(t *testing.T) adapters.Request {
	req := Request(t)
	traits := s.Adapter.Traits()
	req.Prompt = hostilePrompt()
	req.Agent.Kind = traits.Name
	for _, key := range traits.Keys {
		req.Env[strings.ReplaceAll(key, "*", "API_KEY")] = secretMark
	}
	if s.Prepare != nil {
		s.Prepare(&req)
	}
	return req
}

func (s Suite) checkLaunch(t *testing.T) {
	variants := map[string]func(*adapters.Request){
		"read":       func(r *adapters.Request) { r.Access = adapters.Read },
		"shell":      func(r *adapters.Request) { r.Access = adapters.Shell },
		"edit":       func(r *adapters.Request) { r.Access = adapters.Edit },
		"unconfined": func(r *adapters.Request) { r.Unconfined = true },
		"macOS":      func(r *adapters.Request) { r.System = "darwin" },
		"isolated":   func(r *adapters.Request) { r.Agent.Isolation.On = true },
		"everything": func(r *adapters.Request) {
			if r.MaxCostUSD = 1.5; !s.RefusesBaseURL {
				r.Agent.BaseURL = "http://127.0.0.1:8099"
			}
			r.Env["TRACKER_TOKEN"] = secretMark
			r.MCP = []settings.MCPServer{{Name: "tracker", Command: "/opt/tracker", Pass: []string{"TRACKER_TOKEN"}}}
			if _, hooked := s.Adapter.(adapters.Hooked); hooked {
				r.Hook = &adapters.Hook{Argv: []string{"/opt/vigil", "hook"}, Loaded: []string{"/opt/vigil", "loaded"}, Timeout: time.Minute}
			}
		},
	}
	for name, vary := range variants {
		t.Run(name, func(t *testing.T) {
			req := s.hostileRequest(t)
			vary(&req)
			root, env := filepath.Dir(req.Workspace), maps.Clone(req.Env)
			before := listTree(t, root)
			launch, err := s.Adapter.Launch(req)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(before, listTree(t, root)) || !maps.Equal(env, req.Env) {
				t.Error("Launch wrote a file or changed the request")
			}
			for _, fault := range s.launchFaults(req, launch) {
				t.Error(fault)
			}
		})
	}
}

func (s Suite) launchFaults(req adapters.Request, launch adapters.Launch) (faults []string) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	for _, arg := range launch.Argv(nil) {
		for _, banned := range []string{promptMark, secretMark, "yolo", "bypass", "dangerously"} {
			if strings.Contains(strings.ToLower(arg), banned) {
				fault("an argument holds %q: %.80s", banned, arg)
			}
		}
	}
	for name, value := range launch.Env {
		if strings.Contains(value, promptMark) {
			fault("the prompt is in the variable %s, whose size is limited", name)
		}
	}
	prompt := req.Prompt
	if s.Escape != nil {
		prompt = s.Escape(prompt)
	}
	delivered := carries(launch.Stdin, prompt)
	for _, file := range launch.Files {
		delivered = delivered || carries(string(file.Content), prompt)
		if strings.Contains(string(file.Content), secretMark) {
			fault("%s holds a secret", file.Path)
		}
		if !paths.Within(file.Path, req.Home) && !paths.Within(file.Path, req.Temp) {
			fault("%s is outside Home and Temp", file.Path)
		}
		sources := []bool{file.Content != nil, file.CopyOf != "", file.LinkTo != "", file.Dir}
		if len(slices.DeleteFunc(sources, func(set bool) bool { return !set })) != 1 {
			fault("%s must have exactly one of Content, CopyOf, LinkTo and Dir", file.Path)
		}
	}
	if !delivered {
		fault("the prompt reaches neither stdin nor a file intact")
	}
	return faults
}

func carries(text, prompt string) bool {
	if strings.Contains(text, prompt) {
		return true
	}
	start := strings.Index(text, `"`+promptMark)
	var quoted string
	return start >= 0 && json.NewDecoder(strings.NewReader(text[start:])).Decode(&quoted) == nil && strings.Contains(quoted, prompt)
}

// checkFlagLikeValues accepts a refusal, or the value bound to its flag or kept out of the arguments.
func (s Suite) checkFlagLikeValues(t *testing.T) {
	const value = "--flag-canary"
	for name, set := range map[string]func(*adapters.Request){
		"model":          func(r *adapters.Request) { r.Model = value },
		"provider/model": func(r *adapters.Request) { r.Model = value + "/model" },
		"effort":         func(r *adapters.Request) { r.Effort = value },
		"base URL":       func(r *adapters.Request) { r.Agent.BaseURL = value },
	} {
		req := s.hostileRequest(t)
		set(&req)
		launch, err := s.Adapter.Launch(req)
		if err == nil && slices.ContainsFunc(launch.Args, func(arg string) bool { return strings.HasPrefix(arg, value) }) {
			t.Errorf("a %s can be read as a flag: %q", name, launch.Args)
		}
	}
}

func listTree(t *testing.T, root string) (entries []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			entries = append(entries, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return entries
}
