package gemini

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/sys/paths"
)

// macScratch is where macOS's own tools write, whatever TMPDIR says.
var macScratch = []string{"/private/tmp", "/private/var/tmp", "/private/var/folders"}

// profileStart leaves the network open, as vigil's sandbox does. It keeps launchd and
// other apps from acting for a command, and lets the hook reach the worker even
// where /tmp is closed.
const profileStart = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev"))
(deny job-creation)
(deny lsopen)
(deny appleevent-send)
(allow file-write* (require-all (vnode-type SYMLINK) (regex #"^/private` + relay.AliasPrefix + `[^/]+$")))
`

// confine starts the CLI on macOS as its --sandbox would with a custom profile. That
// flag itself would move the prompt into an argument, and the CLI's other sandbox,
// security.toolSandboxing, ends the episode when a command fails with certain words.
func (p *plan) confine() {
	if p.req.System != "darwin" || p.req.Sandboxed || p.req.Unconfined || p.req.NoSandbox {
		return
	}
	profile := seatbeltProfile(reach.ProcessDirs(p.req, macScratch...), p.req.Private)
	p.Wrapper = []string{"/usr/bin/sandbox-exec", "-f", p.addFile("sandbox.sb", profile), "--"}
	p.Env["SANDBOX"] = "sandbox-exec" // the CLI then tells the model what a refusal means
}

// seatbeltProfile has the hidden directories last, as the last rule that matches decides.
func seatbeltProfile(writable, hidden []string) []byte {
	profile := []byte(profileStart)
	add := func(rule, path string) { profile = fmt.Appendf(profile, rule+"\n", inScheme.Replace(path)) }
	for _, dir := range missingParents(writable) {
		add(`(allow file-write-create (require-all (vnode-type DIRECTORY) (literal "%s")))`, dir)
	}
	for _, dir := range writable {
		add(`(allow file-write* (subpath "%s"))`, dir)
	}
	for _, dir := range hidden {
		add(`(deny file-read* file-write* (subpath "%s"))`, paths.Resolved(dir))
	}
	return profile
}

var inScheme = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// missingParents are those that a tool must make on the way to its first cache.
func missingParents(dirs []string) (missing []string) {
	for _, dir := range dirs {
		for dir = filepath.Dir(dir); !paths.Exists(dir) && !slices.Contains(missing, dir); dir = filepath.Dir(dir) {
			missing = append(missing, dir)
		}
	}
	return missing
}
