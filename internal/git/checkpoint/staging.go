package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/glob"
)

// Staging changes some of the workspace's files for a while. Each batch of changes is written down before it is made, and what
// it takes away waits beside the store, so that Unstage can put everything back after a kill at any instant.
// No snapshot may be taken in between.
type Staging struct {
	// Reports matches files that the checks are known to write.
	Reports glob.Patterns

	store *Store
	plan  stagingPlan
	// stopBeat ends the heartbeat, once there is one.
	stopBeat func()
}

const (
	stagedDir = "staged"
	planFile  = stagedDir + "/plan"
	// The plan is touched this often. What changes in the workspace well after the last time is a person's doing.
	heartbeat = time.Second
	beatSlack = 5 * time.Second
)

// Swap is one path to change for a while. With no content, whatever is there is only taken away.
type Swap struct {
	Path string
	// kept stands for the inventory's copy, object for a file in the store, and text for itself.
	kept   bool
	object git.Object
	text   []byte
	// tracked marks a path whose changes meanwhile must not be lost.
	tracked bool
}

// SwapText puts a file with this text at a path, or with nil takes the path away.
func SwapText(name string, text []byte) Swap { return Swap{Path: name, text: text, tracked: true} }

// SwapBack puts an ignored file as the run found it, or takes it away if there is no copy.
func (s *Store) SwapBack(name string) Swap {
	return Swap{Path: name, kept: s.inventory.Entries[name].Copy != ""}
}

// SwapsTo gives the swaps that make the wanted paths of tree from as they are in tree to.
func (r Reader) SwapsTo(ctx context.Context, from, to string, wanted func(name string) bool) (swaps []Swap, _ error) {
	differences, err := r.differences(ctx, from, to)
	for _, d := range differences {
		if wanted(d.Path) {
			swaps = append(swaps, Swap{Path: d.Path, object: d.To, tracked: true})
		}
	}
	return swaps, err
}

func (s Swap) hasContent() bool {
	return s.kept || s.text != nil || (s.object.Mode != "" && s.object.Mode != git.ModeNone)
}

// stagingPlan is what there is to undo. Its fields are stored.
type stagingPlan struct {
	Run, Workspace string
	Batches        [][]stagedPath
	// Taken counts what has been taken away, each under its number.
	Taken int
}

// stagedPath is a path that was taken away, or else one that was made.
type stagedPath struct {
	Path    string
	Taken   string
	IsDir   bool
	Tracked bool
	// Modified is the time given to the file that stood in for a tracked one.
	Modified time.Time
	// ByHand marks an ignored file of a kind that a person may save, and Copy is the file that its stand-in was made from.
	ByHand bool
	Copy   string
}

// NewStaging has changed nothing yet. The caller must call Undo.
func (s *Store) NewStaging() *Staging {
	return &Staging{store: s, plan: stagingPlan{Run: s.opts.Run, Workspace: paths.Resolved(s.opts.Workspace)}}
}

// Apply makes the swaps, on top of any earlier ones.
func (st *Staging) Apply(ctx context.Context, swaps []Swap) error {
	if len(swaps) == 0 {
		return nil
	}
	return st.store.withWorktree(func(tree *worktree) error {
		times := map[string]time.Time{}
		for _, swap := range swaps {
			if swap.tracked {
				times[swap.Path] = laterThan(tree, swap.Path)
			}
		}
		if err := st.takeAway(tree, swaps, times); err != nil {
			return err
		}
		return st.putIn(ctx, tree, slices.DeleteFunc(slices.Clone(swaps), func(s Swap) bool { return !s.hasContent() }), times)
	})
}

// laterThan is a whole second after both now and a file's time. Build tools go by these times, and some only by the second.
func laterThan(tree *worktree, name string) time.Time {
	latest := time.Now()
	if info, err := tree.lstat(name); err == nil && info.ModTime().After(latest) {
		latest = info.ModTime()
	}
	return latest.Truncate(time.Second).Add(time.Second)
}

func (st *Staging) takeAway(tree *worktree, swaps []Swap, times map[string]time.Time) error {
	var batch []stagedPath
	seen := map[string]bool{}
	for _, swap := range slices.SortedFunc(slices.Values(swaps), func(a, b Swap) int { return strings.Compare(a.Path, b.Path) }) {
		name := swap.Path
		// A file or a link may stand where the new content needs a directory.
		for swap.hasContent() && !tree.has(name) {
			name = path.Dir(name)
		}
		inTheWay := tree.has(name) && (name == swap.Path || !tree.isRealDir(name))
		if inTheWay && !atOrAbove(name, func(p string) bool { return seen[p] }) {
			seen[name] = true
			st.plan.Taken++
			batch = append(batch, stagedPath{
				Path: name, Taken: strconv.Itoa(st.plan.Taken), Tracked: swap.tracked, Modified: times[name], ByHand: st.isByHand(name),
			})
		}
	}
	if err := st.record(batch); err != nil {
		return err
	}
	for _, p := range batch {
		if err := tree.moveOut(p.Path, filepath.Join(st.store.beside(stagedDir), p.Taken)); err != nil {
			return fmt.Errorf("set %s aside: %w", p.Path, err)
		}
	}
	return cmp.Or(syncDir(st.store.beside(stagedDir)), tree.sync())
}

func (st *Staging) isByHand(name string) bool {
	return !st.store.inventory.Entries.isMadeByTools(name) && !st.Reports.Match(name)
}

func (st *Staging) putIn(ctx context.Context, tree *worktree, swaps []Swap, times map[string]time.Time) error {
	var batch []stagedPath
	missing := map[string]bool{}
	for _, swap := range swaps {
		for dir := path.Dir(swap.Path); !missing[dir] && !tree.has(dir); dir = path.Dir(dir) {
			missing[dir], batch = true, append(batch, stagedPath{Path: dir, IsDir: true})
		}
		made := stagedPath{Path: swap.Path, Tracked: swap.tracked, Modified: times[swap.Path], ByHand: st.isByHand(swap.Path)}
		if swap.kept {
			made.Copy = st.store.copyPath(st.store.inventory.Entries[swap.Path])
		}
		batch = append(batch, made)
	}
	slices.SortFunc(batch, func(a, b stagedPath) int { return strings.Compare(a.Path, b.Path) })
	if err := st.record(batch); err != nil {
		return err
	}
	for _, swap := range swaps {
		if err := st.put(ctx, tree, swap, times[swap.Path]); err != nil {
			return fmt.Errorf("write %s: %w", swap.Path, err)
		}
	}
	return nil
}

func (st *Staging) put(ctx context.Context, tree *worktree, swap Swap, modified time.Time) error {
	write := func(object git.Object, content io.Reader, size int64) error {
		return tree.put(swap.Path, object, content, size, func(name string) error {
			// The time is set before the file takes its place, as that is how Unstage knows it.
			if name == swap.Path && object.Mode != git.ModeLink {
				return cmp.Or(tree.requireFree(name), tree.setTime(path.Join(path.Dir(name), restoreTemp), modified))
			}
			return tree.requireFree(name)
		})
	}
	switch {
	case swap.kept:
		return st.store.putKept(tree, swap.Path, tree.requireFree)
	case swap.text != nil:
		return write(git.Object{Mode: git.ModeFile}, bytes.NewReader(swap.text), int64(len(swap.text)))
	}
	return st.store.git.ReadObjects(ctx, []string{swap.object.ID}, func(_ int, content io.Reader, size int64) error {
		return write(swap.object, content, size)
	})
}

func (st *Staging) record(batch []stagedPath) error {
	st.plan.Batches = append(st.plan.Batches, batch)
	if st.stopBeat == nil {
		ctx, stop := context.WithCancel(context.Background())
		st.stopBeat = stop
		go st.beat(ctx)
	}
	return save(st.store.dir, planFile, st.plan)
}

func (st *Staging) beat(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-time.After(heartbeat):
			_ = os.Chtimes(st.store.beside(planFile), now, now) // Without it more is set aside, and nothing lost.
		}
	}
}

// Undo puts the workspace back as it was.
func (st *Staging) Undo() error {
	if st.stopBeat == nil {
		return nil
	}
	st.stopBeat()
	return Unstage(st.store.dir, "")
}
