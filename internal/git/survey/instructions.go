package survey

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	// instructionFile matches what any agent's CLI loads from a workspace by itself, at any depth.
	instructionFile = match.Regexp(`(?i)(^|/)((CLAUDE|AGENTS?|GEMINI|QWEN|CONTEXT)(\.(local|override))?\.md|\.(cursor|windsurf)rules|\.mcp\.json|opencode\.jsonc?|` +
		`\.github/copilot-instructions\.md)$|(^|/)(\.(claude|codex|gemini|opencode|dsh|agents|cursor|clinerules)|\.github/instructions)(/|$)`)
	// An instruction file takes in another file by naming it after an @.
	importOf = match.Regexp(`(?m)(^|\s)@[^\s` + "`" + `]*[\w/]`)
)

const (
	maxImportDepth = 5
	maxInstruction = 1 << 20
)

// foundInstructions is the instruction files of one tree, and the text of all that they lead to.
type foundInstructions struct {
	tree  string
	names []string
	texts map[string]foundFile
}

type foundFile struct {
	text   string
	isLink bool
}

// asFound gives the swaps that undo, for an agent's CLI, these changed paths, and names those that it would have read.
func (f *foundInstructions) asFound(ctx context.Context, store *checkpoint.Store, r Request, changed []string) (_ []checkpoint.Swap, read []string, _ error) {
	if len(changed) == 0 {
		return nil, nil, nil
	}
	if err := f.list(ctx, store, r.Found); err != nil {
		return nil, nil, err
	}
	swaps := map[string]checkpoint.Swap{}
	for _, name := range changed {
		if instructionFile().MatchString(name) {
			swaps[name], read = store.SwapBack(name), append(read, name)
		}
	}
	if read != nil {
		tracked, err := store.SwapsTo(ctx, r.Now, r.Found, instructionFile().MatchString)
		if err != nil {
			return nil, nil, err
		}
		for _, swap := range tracked {
			swaps[swap.Path] = swap
		}
	}
	e := expander{foundInstructions: f, store: store, changed: changed}
	for _, name := range slices.Concat(f.names, store.IgnoredFiles(isInstructionText)) {
		if text, leadsTo := e.expand(ctx, name, 0); leadsTo != nil {
			swaps[name], read = checkpoint.SwapText(name, append([]byte{}, text...)), append(read, leadsTo...)
		}
	}
	slices.Sort(read)
	return slices.Collect(maps.Values(swaps)), slices.Compact(read), ctx.Err()
}

func isInstructionText(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && instructionFile().MatchString(name)
}

func (f *foundInstructions) list(ctx context.Context, store *checkpoint.Store, tree string) error {
	if f.tree == tree {
		return nil
	}
	var names []string
	err := store.Files(ctx, tree, func(file checkpoint.File) {
		if isInstructionText(file.Path) {
			names = append(names, file.Path)
		}
	})
	if err == nil {
		*f = foundInstructions{tree: tree, names: names, texts: map[string]foundFile{}}
	}
	return err
}

// expander follows links and imports. What they lead to may be any file, such as the README, which the agent must still
// find as it is now. So a changed one is left in place, and its old text is written into the instruction file.
type expander struct {
	*foundInstructions
	store   *checkpoint.Store
	changed []string
}

// expand gives a file's text as the run found it, and the changed files that it leads to.
func (e expander) expand(ctx context.Context, name string, depth int) (text string, leadsTo []string) {
	follow := func(reference string) (string, bool) {
		target := path.Join(path.Dir(name), reference)
		if depth == maxImportDepth || !fs.ValidPath(target) || path.IsAbs(reference) {
			return "", false
		}
		text, further := e.expand(ctx, target, depth+1)
		if _, isChanged := slices.BinarySearch(e.changed, target); isChanged {
			further = append(further, target)
		}
		leadsTo = append(leadsTo, further...)
		return text, further != nil
	}
	file := e.read(ctx, name)
	if file.isLink {
		text, _ = follow(file.text)
		return text, leadsTo
	}
	text = importOf().ReplaceAllStringFunc(file.text, func(mention string) string {
		space, reference, _ := strings.Cut(mention, "@")
		if imported, isChanged := follow(reference); isChanged {
			return space + "\n" + imported + "\n"
		}
		return mention
	})
	return text, leadsTo
}

// read gives no text for a file that was not there.
func (e expander) read(ctx context.Context, name string) foundFile {
	file, known := e.texts[name]
	if known {
		return file
	}
	text, isLink, err := e.store.ReadFile(ctx, e.tree, name)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = e.store.ReadKept(name, maxInstruction), nil
	}
	if file = (foundFile{string(text), isLink}); err == nil {
		e.texts[name] = file
	}
	return file
}

// ConfiguresAgents reports a file that an agent's CLI loads as instructions or settings.
func ConfiguresAgents(name string) bool { return instructionFile().MatchString(name) }
