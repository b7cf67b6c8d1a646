// Package survey finds what has happened to a workspace and its repository that a diff does not show.
package survey

import (
	"context"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/glob"
	"github.com/vigil/vigil/internal/text/match"
)

// Surveyor surveys one run's workspace, and remembers what it need not work out again.
type Surveyor struct {
	// These are for the trees in compared.
	compared    [2]string
	changes     []checkpoint.Change
	overwritten []string
	marked      []string

	instructions foundInstructions
}

// Request is what a survey needs of the state, and shares nothing with it that may change.
type Request struct {
	// Found is the tree that the user gave the run, and Now the latest snapshot's.
	Found, Now string
	// Refs is nil for a run in a clone of its own.
	Refs    *state.Refs
	Outputs glob.Patterns
	Last    state.Survey
	// Markers asks for a search for conflict markers.
	Markers bool
	// DependenciesSince is zero to take Last's word on the dependency directories.
	DependenciesSince time.Time
}

// For asks for a survey of a run as it stands. Secrets and dependencies are left as the last survey had them.
func For(s *state.State) Request {
	r := Request{Found: s.Checkpoints.Found, Now: s.Checkpoints.Current.Tree, Outputs: s.Contract.Outputs, Last: s.Survey, Markers: s.MayHoldMarkers()}
	if !s.InWorktree() {
		r.Refs = new(s.Checkpoints.Refs)
	}
	return r
}

// Take surveys the workspace as the store's latest snapshot found it.
func (v *Surveyor) Take(ctx context.Context, store *checkpoint.Store, r Request) (state.Survey, error) {
	const maxUnkept, maxRefs = 200, 50
	ignored, err := v.compare(ctx, store, r)
	if err != nil {
		return state.Survey{}, err
	}
	found := state.Survey{Secrets: r.Last.Secrets, Overwritten: state.NamesOf(v.overwritten), Markers: state.NamesOf(v.marked), Unkept: store.Unkept()}
	found.Unkept = found.Unkept[:min(len(found.Unkept), maxUnkept)]
	found.Ignored = state.IgnoredFiles{
		Made: state.NamesOf(ignored.Made), Outputs: state.NamesOf(ignored.Matching(r.Outputs)),
		Changed: state.NamesOf(ignored.NotByChecks(ignored.Changed)), Deleted: state.NamesOf(ignored.Deleted),
		OnlyCopies: state.NamesOf(ignored.OnlyCopies()), Uncopied: state.NamesOf(ignored.Uncopied()),
		Duplicates: state.NamesOf(ignored.Duplicates), Dependencies: r.Last.Ignored.Dependencies, Excludes: ignored.ExcludesChanged,
	}
	if found.Lockfiles, err = store.ChangedLockfiles(ctx); err != nil {
		return state.Survey{}, err
	}
	if !r.DependenciesSince.IsZero() {
		edited, err := store.EditedDependencies(ctx, ignored, r.DependenciesSince)
		if err != nil {
			return state.Survey{}, err
		}
		found.Ignored.Dependencies = state.NamesOf(edited)
	}
	changed := v.changedPaths(ignored)
	_, instructions, err := v.instructions.asFound(ctx, store, r, changed)
	found.Instructions = state.NamesOf(instructions)
	found.SelfRunning = state.NamesOf(slices.DeleteFunc(changed, func(name string) bool { return !selfRunning().MatchString(name) }))
	if r.Refs != nil && r.Refs.Head != "" {
		lost, refsErr := store.LostRefs(ctx, *r.Refs)
		if refsErr != nil {
			lost = r.Last.LostRefs // A repository that cannot be read stops no run.
		}
		found.LostRefs = lost[:min(len(lost), maxRefs)]
	}
	return found, err
}

func (v *Surveyor) compare(ctx context.Context, store *checkpoint.Store, r Request) (_ checkpoint.IgnoredChanges, err error) {
	if trees := [2]string{r.Found, r.Now}; trees != v.compared {
		v.compared, v.overwritten, v.marked = [2]string{}, nil, nil
		v.changes, err = store.Changes(ctx, r.Found, r.Now)
		if err == nil && r.Markers {
			v.marked, err = store.Marked(ctx, r.Now, state.MarkerLabels())
		}
		if err == nil && r.Refs != nil {
			v.overwritten, err = store.Overwritten(ctx, r.Refs.Head, r.Found, r.Now)
		}
		if err != nil {
			return checkpoint.IgnoredChanges{}, err
		}
		v.compared = trees
	}
	return store.CompareIgnored(ctx)
}

// changedPaths is every file that is not as the run found it, ignored or not, in order.
func (v *Surveyor) changedPaths(ignored checkpoint.IgnoredChanges) []string {
	names := slices.Concat(ignored.Made, ignored.Changed, ignored.Deleted)
	for _, change := range v.changes {
		names = append(names, change.Path)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Instructions gives the swaps that put the agents' instruction files as the run found them.
func (v *Surveyor) Instructions(ctx context.Context, store *checkpoint.Store, r Request) ([]checkpoint.Swap, error) {
	ignored, err := v.compare(ctx, store, r)
	if err != nil {
		return nil, err
	}
	swaps, _, err := v.instructions.asFound(ctx, store, r, v.changedPaths(ignored))
	return swaps, err
}

// selfRunning matches the files that a shell, an editor, git or an agent's CLI acts on without being asked.
var selfRunning = match.Regexp(`(?i)(^|/)(\.envrc|\.mise(\.local)?\.toml|mise(\.local)?\.toml|\.pre-commit-config\.ya?ml|\.?lefthook(-local)?\.ya?ml|` +
	`\.nvim\.lua|\.(ex|vim|nvim)rc|\.dir-locals\.el|\.npmrc|\.yarnrc\.yml|\.pnpmfile\.cjs|\.mcp\.json|opencode\.jsonc?|[^/]*\.code-workspace|` +
	`\.(vscode|zed)/(tasks|settings|launch|mcp)\.json|\.(claude|gemini|cursor)/(settings[^/]*|hooks|mcp)\.json|\.codex/(config\.toml|hooks\.json)|\.cargo/config(\.toml)?)$` +
	`|(^|/)(\.husky|\.githooks|\.devcontainer|\.claude/hooks|\.opencode/(plugins?|tools?)|\.idea/runConfigurations)/`)
