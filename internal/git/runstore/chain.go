package runstore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git"
)

// Increment is what one commit adds to a run.
type Increment struct {
	// Parent is the chain so far, if there is one.
	Parent string
	Files  []File
	// Objects is the checkpoints, commits and lockfiles that go with the files. One that the repository lacks is left out.
	Objects []string
	// Workspace is the current checkpoint's tree, if there is one. Sent is the last commit's, or else a tree that the store has.
	Workspace, Sent string
	// Secrets are taken out of the files that bring them into a checkpoint.
	Secrets []string
}

// File is a path among a commit's files, and its content.
type File struct {
	Name string
	Data []byte
}

const filesDir, treesDir, workspaceDir = "files/", "trees/", "current"

// Commit adds an increment to a chain, in a repository that has its objects. Sent is for the next one.
func (r Remote) Commit(ctx context.Context, gitDir string, next Increment) (commit, sent string, _ error) {
	repo := r.In(gitDir)
	kinds, err := kindsOf(ctx, repo, append(next.Objects, next.Workspace))
	if err != nil {
		return "", "", err
	}
	var script bytes.Buffer
	header := func(mark int) {
		fmt.Fprintf(&script, "commit refs/import\nmark :%d\ncommitter %s\ndata 6\nvigil\n", mark, signature(time.Now()))
	}
	// With an empty commit at its root, the chain's first parents never lead into the source's history.
	if next.Parent == "" {
		header(1)
	}
	header(2)
	fmt.Fprintf(&script, "from %s\n", cmp.Or(next.Parent, ":1"))
	for _, id := range kinds["commit"] {
		fmt.Fprintf(&script, "merge %s\n", id)
	}
	script.WriteString("deleteall\n")
	for _, file := range next.Files {
		fmt.Fprintf(&script, "M 100644 inline %s%s\ndata %d\n%s\n", filesDir, file.Name, len(file.Data), file.Data)
	}
	for _, id := range kinds["blob"] {
		fmt.Fprintf(&script, "M 100644 %s blobs/%[1]s\n", id)
	}
	sent = next.Sent
	for _, id := range kinds["tree"] {
		holders, err := repo.FindSecretHolders(ctx, next.Secrets, next.Sent, id)
		if err != nil {
			return "", "", err
		}
		// The workspace is in every commit, so that git sends only what differs from the last.
		dirs := []string{treesDir + id}
		if id == next.Workspace && len(holders) == 0 {
			dirs, sent = append(dirs, workspaceDir), id
		}
		for _, dir := range dirs {
			fmt.Fprintf(&script, "M 040000 %s %s\n", id, dir)
		}
		if len(holders) > 0 {
			if err := withhold(ctx, repo, &script, id, holders, next.Secrets); err != nil {
				return "", "", err
			}
		}
		if id == next.Workspace && len(holders) > 0 && git.IsObjectID(sent) {
			fmt.Fprintf(&script, "M 040000 %s %s\n", sent, workspaceDir)
		}
	}
	script.WriteString("\nget-mark :2\nreset refs/import\n\ndone\n")
	commit, err = repo.WithStdin(&script).Output(ctx, "fast-import", "--quiet", "--done")
	return commit, sent, err
}

// kindsOf sorts the objects that a repository has by their type.
func kindsOf(ctx context.Context, repo git.Runner, ids []string) (map[string][]string, error) {
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool { return id == "" || id == git.EmptyTree })
	out, err := repo.WithStdin(strings.NewReader(strings.Join(ids, "\n"))).Output(ctx, "cat-file", "--batch-check=%(objectname) %(objecttype)")
	kinds := map[string][]string{}
	for line := range strings.Lines(out) {
		id, kind, _ := strings.Cut(strings.TrimSpace(line), " ")
		kinds[kind] = append(kinds[kind], id)
	}
	return kinds, err
}

// ReadFile gives one of a commit's files.
func (r Remote) ReadFile(ctx context.Context, commit, name string) ([]byte, error) {
	var data []byte
	err := r.In(r.Mirror).ReadObjects(ctx, []string{commit + ":" + filesDir + name}, func(_ int, content io.Reader, _ int64) (err error) {
		data, err = io.ReadAll(io.LimitReader(content, largestFile))
		return err
	})
	return data, err
}

// largestFile is more than any that vigil writes.
const largestFile = 256 << 20

// Replay calls each with the files that a chain has gained since a commit, or with all, oldest first.
// It gives the checkpoints from which a secret was left out, each with the tree that stands in for it.
func (r Remote) Replay(ctx context.Context, since, head string, each func(File) error) (standIns map[string]string, _ error) {
	mirror := r.In(r.Mirror)
	args := []string{"rev-list", "--first-parent", "--reverse", head}
	if since != "" {
		args = append(args, "^"+since)
	}
	chain, err := mirror.Output(ctx, args...)
	var pairs, trees strings.Builder
	for commit := range strings.FieldsSeq(chain) {
		if since != "" {
			fmt.Fprintln(&pairs, commit, since)
		}
		fmt.Fprintf(&trees, "%s:%s\n", commit, treesDir)
		since = commit
	}
	if err != nil {
		return nil, err
	}
	changes, err := mirror.WithStdin(strings.NewReader(pairs.String())).
		Output(ctx, "diff-tree", "--stdin", "--no-commit-id", "-r", "-z", "--no-renames", "--diff-filter=AM", "--", filesDir)
	var ids, names []string
	for record := range slices.Chunk(git.SplitNUL(changes), 2) {
		if fields := strings.Fields(record[0]); len(record) == 2 && len(fields) == 5 {
			ids, names = append(ids, fields[3]), append(names, strings.TrimPrefix(record[1], filesDir))
		}
	}
	if err != nil {
		return nil, err
	}
	err = mirror.ReadObjects(ctx, ids, func(i int, content io.Reader, _ int64) error {
		data, err := io.ReadAll(io.LimitReader(content, largestFile))
		return cmp.Or(err, each(File{Name: names[i], Data: data}))
	})
	if err != nil {
		return nil, err
	}
	return r.standIns(ctx, trees.String())
}

// standIns reads directories of checkpoints, where each is under the id that the journal has for it.
func (r Remote) standIns(ctx context.Context, dirs string) (map[string]string, error) {
	found, mirror := map[string]string{}, r.In(r.Mirror)
	listed, err := mirror.WithStdin(strings.NewReader(dirs)).Output(ctx, "cat-file", "--batch-check=%(objectname)")
	var pairs strings.Builder
	for line := range strings.Lines(listed) {
		if id := strings.TrimSpace(line); git.IsObjectID(id) {
			fmt.Fprintln(&pairs, git.EmptyTree, id)
		}
	}
	if err != nil {
		return nil, err
	}
	return found, mirror.WithStdin(strings.NewReader(pairs.String())).Stream(ctx, func(out *bufio.Reader) error {
		lines := bufio.NewScanner(out)
		for lines.Scan() {
			if fields := strings.Fields(lines.Text()); len(fields) == 6 && git.IsObjectID(fields[5]) && fields[3] != fields[5] {
				found[fields[5]] = fields[3]
			}
		}
		return lines.Err()
	}, "diff-tree", "--stdin")
}
