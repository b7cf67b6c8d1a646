package claude

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

// maxTasks bounds the background tasks that are tracked.
const maxTasks = 256

type decoder struct {
	meter meter
	// last is the result of the latest turn; nil while a turn is under way.
	last *record
	// interim is set when last came with tasks open, whose end starts another turn.
	interim bool
	tasks   []string
	// failed is the latest failed request, unless the model has spoken since.
	failed       *record
	window       usageWindow
	modelReplied bool
	closing      decode.Closing
	// serversDown names the MCP servers that were not up when the turn began.
	serversDown []string
}

func (d *decoder) Done() bool { return d.last != nil && !d.interim && len(d.tasks) == 0 }

func (d *decoder) HookShouldBeLoaded() bool { return d.modelReplied }

func (d *decoder) FailedServers(declared []string, _ string) []string {
	return slices.DeleteFunc(declared, func(name string) bool { return !slices.Contains(d.serversDown, inToolName(name)) })
}

func (d *decoder) Line(line []byte) []episode.Step {
	var r record
	if !decode.JSON(line, &r) {
		return nil
	}
	switch r.Type {
	case "assistant":
		return d.assistant(&r)
	case "user":
		return toolResults(r.Message.Content)
	case "system":
		return d.system(&r)
	case "rate_limit_event":
		return d.rateLimit(r.Window)
	case "result":
		d.last, d.interim = &r, len(d.tasks) > 0
		d.meter.settle(r.result)
		return []episode.Step{decode.UsageStep(d.meter.total())}
	}
	return nil
}

func (d *decoder) assistant(r *record) (steps []episode.Step) {
	if r.Parent == "" {
		d.last, d.failed = nil, nil
	}
	if synthetic := r.Message.Model == "<synthetic>"; synthetic || r.IsAPIError {
		if r.Parent == "" && (r.IsAPIError || r.Class != "") {
			d.failed = r
		}
		return diagnose.Notice(textOf(r.Message.Content))
	}
	d.modelReplied = true
	for _, b := range r.Message.Content {
		if r.Parent == "" && b.Type == "tool_use" {
			d.closing.Reset()
		} else if r.Parent == "" {
			d.closing.Add(b.Text)
		}
	}
	for _, b := range r.Message.Content {
		switch {
		case b.Type == "text" && b.Text != "":
			steps = append(steps, episode.Step{Kind: episode.Text, Text: b.Text})
		case b.Type == "tool_use":
			steps = append(steps, episode.Step{Kind: episode.ToolCall, CallID: b.ID, Tool: b.Name, Text: decode.Subject(b.Input), Input: b.Input})
		}
	}
	if d.meter.count(r.Message) {
		steps = append(steps, decode.UsageStep(d.meter.total()))
	}
	return steps
}

func toolResults(blocks []block) (steps []episode.Step) {
	for _, b := range blocks {
		if b.Type == "tool_result" {
			steps = append(steps, episode.Step{Kind: episode.ToolResult, CallID: b.ToolUseID, Text: b.output(), IsError: b.IsError, Attached: b.images()})
		}
	}
	return steps
}

func (d *decoder) system(r *record) []episode.Step {
	switch r.Subtype {
	case "init":
		d.last, d.failed = nil, nil
		return d.startupNotices(r.system)
	case "api_retry":
		cause := "a connection failure"
		if r.ErrorStatus >= http.StatusBadRequest {
			cause = fmt.Sprintf("HTTP %d", r.ErrorStatus)
		}
		return diagnose.Notice(fmt.Sprintf("retry %d of %d after %s", r.Attempt, r.MaxRetries, cause))
	case "model_fallback", "informational":
		return diagnose.Notice(r.Content)
	case "compact_boundary":
		return diagnose.Notice("the conversation was compacted")
	case "background_tasks_changed":
		d.tasks = nil
		for _, task := range r.Tasks {
			d.openTask(task.ID)
		}
	case "task_started":
		d.openTask(r.TaskID)
	case "task_notification":
		d.closeTask(r.TaskID)
	case "task_updated":
		if slices.Contains([]string{"completed", "failed", "killed", "stopped"}, r.Patch.Status) {
			d.closeTask(r.TaskID)
		}
	}
	return nil
}

func (d *decoder) openTask(id string) {
	if len(d.tasks) < maxTasks && !slices.Contains(d.tasks, id) {
		d.tasks = append(d.tasks, id)
	}
}

func (d *decoder) closeTask(id string) {
	d.tasks = slices.DeleteFunc(d.tasks, func(open string) bool { return open == id })
}

// startupNotices reports what failed to load, since the CLI carries on without it.
func (d *decoder) startupNotices(init system) (steps []episode.Step) {
	d.serversDown = nil
	for _, server := range init.Servers {
		if server.Status != "connected" {
			d.serversDown = append(d.serversDown, server.Name)
			steps = append(steps, diagnose.Notice(fmt.Sprintf("the MCP server %s did not start (%s)", server.Name, server.Status))...)
		}
	}
	for _, fault := range init.PluginErrors {
		steps = append(steps, diagnose.Notice("a plugin did not load: "+string(fault))...)
	}
	return steps
}

func (d *decoder) rateLimit(window *usageWindow) []episode.Step {
	if window == nil {
		return nil
	}
	began := window.IsUsingOverage && !d.window.IsUsingOverage
	d.window = *window
	if began {
		return diagnose.Notice("the usage window is spent; calls are being served at extra cost")
	}
	return nil
}
