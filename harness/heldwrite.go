package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	unified "github.com/rogpeppe/go-internal/diff"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// textEdit is one replacement, as Claude Code's tools spell it.
type textEdit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// heldWrites shows a call that writes files as a diff of each. It is empty unless that covers all of the call.
func heldWrites(workspace string, use episode.ToolUse) (writes []state.HeldWrite) {
	parts, size := use.Parts, 0
	if parts == nil {
		parts = []episode.ToolUse{use}
	}
	for _, part := range parts {
		write, shown := heldWrite(workspace, part)
		if size += len(write.Patch); !shown || size > 2*maxApproval {
			return nil
		}
		writes = append(writes, write)
	}
	return writes
}

func heldWrite(workspace string, use episode.ToolUse) (_ state.HeldWrite, shown bool) {
	var input struct {
		textEdit
		Content *string
		Edits   []textEdit
	}
	if use.Kind != episode.WriteTool || len(use.Paths) != 1 || json.Unmarshal(use.Input, &input) != nil {
		return state.HeldWrite{}, false
	}
	write := state.HeldWrite{Path: use.Paths[0]}
	if !filepath.IsAbs(write.Path) {
		write.Path = filepath.Join(cmp.Or(use.Dir, workspace), write.Path)
	}
	before := ""
	if name, err := filepath.Rel(workspace, write.Path); err != nil || !filepath.IsLocal(name) {
		write.Blind = true // This process is in no sandbox, so it reads nothing there on an agent's word.
	} else {
		write.Path = filepath.ToSlash(name)
		before, write.Blind = readInWorkspace(workspace, write.Path)
	}
	after, edits := before, input.Edits
	if input.textEdit != (textEdit{}) {
		edits = append(edits, input.textEdit)
	}
	var olds, news string
	for _, edit := range edits {
		write.Blind = write.Blind || !strings.Contains(after, edit.Old) || (edit.Old == "" && after != "")
		after = strings.Replace(after, edit.Old, edit.New, map[bool]int{false: 1, true: -1}[edit.All])
		olds, news = olds+edit.Old+"\n", news+edit.New+"\n"
	}
	if input.Content != nil {
		after = *input.Content
	} else if write.Blind {
		before, after = olds, news
	}
	_, hunks, differ := strings.Cut(string(unified.Diff("a", []byte(before), "b", []byte(after))), "\n@@")
	write.Patch = "@@" + hunks
	return write, differ
}

// readInWorkspace takes a file that is not there for an empty one.
func readInWorkspace(workspace, name string) (text string, unreadable bool) {
	dir, err := nofollow.OpenRoot(workspace)
	if err != nil {
		return "", true
	}
	defer dir.Close()
	data, err := dir.ReadFile(name, 1<<20)
	return string(data), err != nil && !errors.Is(err, fs.ErrNotExist)
}
