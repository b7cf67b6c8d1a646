package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
)

// Unstage undoes what a Staging of this run, or with "" of any, has left undone in the workspace of the store in dir.
// It discards what the run's own programs wrote in the staged places, and sets aside what a person may have.
// It runs no git, and may itself be killed and repeated.
func Unstage(dir, run string) error {
	var plan stagingPlan
	if staged, err := load(dir, planFile, &plan); err != nil || !staged || (run != "" && run != plan.Run) {
		return err
	}
	taken := filepath.Join(filepath.Dir(dir), stagedDir)
	info, err := os.Stat(filepath.Join(filepath.Dir(dir), planFile))
	if err != nil {
		return err
	}
	tree, err := openWorktree(plan.Workspace)
	if err != nil {
		return unlessMissing(err) // The plan stays, in case the workspace comes back.
	}
	defer tree.close()
	u := unstager{displacer: displacer{lists: Reader{dir: dir}, tree: tree, from: noTree}, taken: taken, lastBeat: info.ModTime()}
	for len(plan.Batches) > 0 {
		last := len(plan.Batches) - 1
		for _, p := range slices.Backward(plan.Batches[last]) {
			if err := u.undo(p); err != nil {
				return fmt.Errorf("put %s back from %s: %w", p.Path, filepath.Join(taken, p.Taken), err)
			}
		}
		plan.Batches = plan.Batches[:last]
		if err := cmp.Or(tree.sync(), save(dir, planFile, plan)); err != nil {
			return err
		}
	}
	return removeAll(taken)
}

type unstager struct {
	displacer
	taken    string
	lastBeat time.Time
}

func (u *unstager) undo(p stagedPath) error {
	if p.IsDir {
		_ = u.tree.remove(p.Path) // It stays if something else has been put in it.
		return nil
	}
	from := filepath.Join(u.taken, p.Taken)
	if _, err := os.Lstat(from); p.Taken != "" && err != nil {
		return unlessMissing(err) // It was never taken away, or is back already.
	}
	if err := cmp.Or(u.tree.removeAll(path.Join(path.Dir(p.Path), restoreTemp)), u.clear(p)); err != nil || p.Taken == "" {
		return err
	}
	if err := u.tree.makeDir(path.Dir(p.Path), u.displaceIfThere); err != nil {
		return err
	}
	if err := u.tree.moveIn(from, p.Path); err != nil {
		return err
	}
	if info, err := u.tree.lstat(p.Path); err != nil || !info.Mode().IsRegular() || p.Modified.IsZero() {
		return err
	}
	// What was built from the stand-in must look out of date.
	modified := time.Now()
	if next := p.Modified.Add(time.Second); next.After(modified) {
		modified = next
	}
	return u.tree.setTime(p.Path, modified)
}

// clear frees a staged path.
func (u *unstager) clear(p stagedPath) error {
	info, err := u.tree.lstat(p.Path)
	if err != nil {
		return unlessMissing(err)
	}
	isStandIn := p.Taken == "" && (info.Mode()&fs.ModeSymlink != 0 || info.ModTime().Equal(p.Modified))
	if (p.Tracked && !isStandIn) || (!p.Tracked && (u.holdsNewText(p) || u.writtenSince(p.Path, u.lastBeat.Add(beatSlack)))) {
		return u.displace(p.Path)
	}
	return u.tree.removeAll(p.Path)
}

// holdsNewText reports a file that a person may have saved: it is text, and is neither the stand-in nor what was taken away.
func (u *unstager) holdsNewText(p stagedPath) (isNew bool) {
	if p.ByHand {
		known := inspect.ReadStart(cmp.Or(p.Copy, filepath.Join(u.taken, p.Taken)), false, maxCompared)
		// What is no plain file was not saved from an editor.
		_ = u.tree.read(p.Path, func(mode string, content io.Reader, _ int64) error {
			now, err := io.ReadAll(io.LimitReader(content, maxCompared))
			isNew = mode != git.ModeLink && !bytes.Equal(now, known) && !bytes.ContainsRune(now, 0)
			return err
		})
	}
	return isNew
}

func (u *unstager) writtenSince(name string, since time.Time) (written bool) {
	if time.Now().Before(since) {
		return false
	}
	parent, err := u.tree.openParent(name)
	if err != nil {
		return true
	}
	defer parent.Close()
	return len(editedBelow(context.Background(), parent, name, since.UnixNano())) > 0
}
