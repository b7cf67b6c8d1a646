package branch

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/textfile"
)

// ReadText gives a text file of a commit in the user's repository, or nothing.
func (g Git) ReadText(ctx context.Context, s *state.Source, commit, name string) string {
	text, _ := textfile.Decode([]byte(g.in(s.Repository).OutputOrEmpty(ctx, "cat-file", "blob", commit+":"+name))) // What is not text says nothing.
	return text
}

// template gives the base's template for pull requests, from the first place where GitHub looks.
func (g Git) template(ctx context.Context, s *state.Source) string {
	const largest = 8 << 10
	names := git.SplitNUL(g.in(s.Repository).OutputOrEmpty(ctx, "ls-tree", "-z", "--name-only", s.Base, "--", ".", ".github/", "docs/"))
	for _, dir := range []string{".github", ".", "docs"} {
		for _, name := range names {
			if path.Dir(name) == dir && slices.Contains([]string{"pull_request_template.md", "pull_request_template.txt"}, strings.ToLower(path.Base(name))) {
				if text := g.ReadText(ctx, s, s.Base, name); len(text) <= largest {
					return text
				}
			}
		}
	}
	return ""
}

// Added lists the files that the base changes, since it left the history of another commit. It also says whether the user's HEAD has any of that work.
func (g Git) Added(ctx context.Context, s *state.Source, since string) (names []string, checkedOut bool, _ error) {
	repo := g.in(s.Repository)
	out, err := repo.Output(ctx, "diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", since+"..."+s.Base)
	shared := repo.OutputOrEmpty(ctx, "merge-base", "HEAD", s.Base)
	return git.SplitNUL(out), shared != "" && !g.Contains(ctx, s, since, shared), err
}

// Distrust marks a base as a stranger's. A filter may run a script among the files, outside the sandbox, so only LFS's is kept.
func Distrust(s *state.Source) {
	if s.Untrusted = true; s.Conversion != nil {
		s.Conversion.Settings = slices.DeleteFunc(s.Conversion.Settings, func(setting string) bool {
			return strings.HasPrefix(setting, "filter.") && !strings.HasPrefix(setting, "filter.lfs.")
		})
	}
}

// MergeText brings the change from old to next into a text that someone may have edited. Where the two touch the same lines, the edit stays.
func (r *Repo) MergeText(ctx context.Context, edited, old, next string) (string, error) {
	files := []string{"edited", "old", "next"}
	for i, text := range []string{edited, old, next} {
		if err := git.WriteFile(r.dir, files[i], strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))+"\n"); err != nil {
			return "", err
		}
	}
	merged, err := r.bare.Output(ctx, append([]string{"merge-file", "-p", "--ours"}, files...)...)
	return merged + "\n", err
}
