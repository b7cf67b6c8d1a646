package runner

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// A CLI in the sandbox refreshes a copy of the account's login, so that nothing else of the account need be writable.
// A refresh token works once, so each side's new login must reach the other at once.

const (
	loginPoll = 50 * time.Millisecond
	maxLogin  = 1 << 20
	// agreedSuffix names the file beside a copy that has a digest of what both last held.
	agreedSuffix = ".agreed"
)

func digest(login []byte) []byte { return fmt.Appendf(nil, "%x", sha256.Sum256(login)) }

func copyLogin(root *os.Root, draft string, file adapters.File) error {
	login, err := os.ReadFile(file.LoginOf)
	agreed := filepath.Join(filepath.Dir(draft), filepath.Base(file.Path)+agreedSuffix)
	return cmp.Or(err, root.RemoveAll(agreed), root.WriteFile(agreed, digest(login), 0o600), root.WriteFile(draft, login, 0o600))
}

// keepLoginsInStep does so until stop is called.
func keepLoginsInStep(files []adapters.File) (stop func() error) {
	if !slices.ContainsFunc(files, func(f adapters.File) bool { return f.LoginOf != "" }) {
		return func() error { return nil }
	}
	stopped := make(chan struct{})
	var polling sync.WaitGroup
	polling.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(loginPoll):
				_ = SaveLogins(files) // The last try says why.
			}
		}
	})
	return func() error {
		close(stopped)
		polling.Wait()
		return SaveLogins(files)
	}
}

// SaveLogins brings each login and its copy into step, if the copy is there. Where both have changed, the account's stands.
func SaveLogins(files []adapters.File) (err error) {
	for _, file := range files {
		if file.LoginOf != "" {
			err = errors.Join(err, saveLogin(file))
		}
	}
	return err
}

func saveLogin(file adapters.File) error {
	// An agent can write here. A link would have this process copy another file for it.
	dir, err := nofollow.OpenRoot(filepath.Dir(filepath.Dir(file.Path)))
	if err != nil {
		return nil //nolint:nilerr // There is no copy.
	}
	defer dir.Close()
	name := filepath.Base(filepath.Dir(file.Path)) + "/" + filepath.Base(file.Path)
	copied, copyErr := dir.ReadFile(name, maxLogin)
	agreed, agreedErr := dir.ReadFile(name+agreedSuffix, maxLogin)
	stored, storedErr := os.ReadFile(file.LoginOf)
	switch {
	case cmp.Or(copyErr, agreedErr, storedErr) != nil || bytes.Equal(copied, stored):
		return nil //nolint:nilerr // A logout, on either side, is not passed on.
	case !bytes.Equal(digest(stored), agreed) && json.Valid(stored):
		// If the agent has made that impossible, only its own episode suffers.
		_ = cmp.Or(dir.WriteFile(name, stored), dir.WriteFile(name+agreedSuffix, digest(stored)))
		return nil
	case !keepsTokens(stored, copied):
		return nil
	}
	if err := nofollow.ReplaceFile(paths.Resolved(file.LoginOf), copied); err != nil {
		return fmt.Errorf("save the refreshed login in %s: %w", file.LoginOf, err)
	}
	_ = dir.WriteFile(name+agreedSuffix, digest(copied)) // As above.
	return nil
}

var filledToken = match.Regexp(`(?i)"(\w*token|access|refresh)"\s*:\s*"[^"]`)

// keepsTokens reports a whole login with a value for every token that the old one had. A CLI whose refresh fails may blank them.
func keepsTokens(old, fresh []byte) bool {
	has := map[string]bool{}
	for _, token := range filledToken().FindAllSubmatch(fresh, -1) {
		has[string(token[1])] = true
	}
	return json.Valid(fresh) && !slices.ContainsFunc(filledToken().FindAllSubmatch(old, -1), func(token [][]byte) bool { return !has[string(token[1])] })
}
