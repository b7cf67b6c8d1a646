package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
)

// ValidatePortable says why a machine that has only the source's commits could not make its files.
func (g Git) ValidatePortable(ctx context.Context, s *state.Source) error {
	repo := g.in(s.Repository)
	if modules, _ := submodules(ctx, repo, s.Base); modules != nil { // ValidateClone has read them.
		return fmt.Errorf("a store keeps no submodules, and the repository has %s", modules[0])
	}
	for name := range filters(cmp.Or(s.Conversion, &state.Conversion{})) {
		if files := git.SplitNUL(repo.OutputOrEmpty(ctx, "ls-files", "-z", "--", ":(attr:filter="+name+")")); len(files) > 0 {
			return fmt.Errorf("%s goes through the git filter %s, and a store would get it unfiltered", files[0], name)
		}
	}
	if len(readGitFile(s, "shallow")) > 0 {
		return errors.New("the repository is shallow, and a store takes only whole histories; run git fetch --unshallow")
	}
	return nil
}

// Portable is what another machine may take of a source: no path, no remote, and nothing that names a program.
func Portable(s state.Source) *state.Source {
	kept := &state.Source{
		Prefix: s.Prefix, Base: s.Base, BaseBranch: s.BaseBranch, Branch: s.Branch, Template: s.Template, Untrusted: s.Untrusted, Name: s.Name, Email: s.Email, Worktree: true,
	}
	if s.Conversion != nil {
		kept.Conversion = new(*s.Conversion)
		kept.Conversion.Settings = slices.DeleteFunc(slices.Clone(s.Conversion.Settings), func(setting string) bool {
			return !strings.HasPrefix(setting, "core.autocrlf=") && !strings.HasPrefix(setting, "core.eol=")
		})
	}
	return kept
}
