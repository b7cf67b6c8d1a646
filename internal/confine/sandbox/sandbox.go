// Package sandbox confines a process and all its descendants through Landlock:
// they write only what a Grant gives them, read neither vigil's state nor the
// account's credentials, and signal nobody outside. Nothing that a confined
// process can write widens a later grant. The network and sockets with a path
// stay open, and names and metadata stay visible.
//
// A launcher, which is vigil itself calling Main, applies the rules and then
// becomes the target. It runs nothing if it cannot apply them.
package sandbox

import (
	"encoding/json"
	"net/url"
	"slices"
	"sync"

	"github.com/vigil/vigil/internal/model/settings"
)

// Support is what this system can enforce.
type Support struct {
	Available bool
	// ABI is the version of Landlock.
	ABI int
	// Gaps says, a phrase each, where this kernel falls short.
	Gaps []string
	// Why is the reason when there is no sandbox.
	Why string
}

var support = sync.OnceValue(probe)

// Probe asks the kernel, once.
func Probe() Support {
	s := support()
	s.Gaps = slices.Clone(s.Gaps)
	return s
}

// Grant is what one episode or check is given. Paths are absolute.
type Grant struct {
	Workspace      string
	WriteWorkspace bool
	// Repository is the root of the workspace's checkout when the run started. When set,
	// removing the workspace's .git does not win the repository above it.
	Repository string
	// Unrestricted, with WriteWorkspace, allows writing anywhere but State.
	Unrestricted bool
	// AbstractSockets leaves those of other processes within reach.
	AbstractSockets bool
	// State can be neither read nor written, apart from Own.
	State string
	// Own lists the episode's home and temp, under State/work/<id>.
	Own []string
	// CLI lists what the agent CLI must write. One that is missing is made as a
	// directory, unless its name has an extension.
	CLI []string
	// Logins lists the stored logins of agent CLIs. Those in CLI or Links are
	// readable, and the rest are not.
	Logins []string
	// Links lists the targets of the links that the launch makes in Own. The links
	// found there cannot say, because an agent can add to them.
	Links []string
	// Secluded can be neither read nor written, whatever the user sets.
	Secluded []string
	// Original, if Workspace is a copy, is what it is a copy of. It can be read even if it lies in State.
	Original string
	User     settings.Sandbox
	// Env is the process's environment, which places the home and the caches.
	Env map[string]string
	// Operator is vigil's own environment, which may place credentials by
	// variables that the process is not given. It is optional.
	Operator map[string]string
}

// Ruleset is a Grant with every path resolved. The zero Ruleset refuses nothing,
// and no launcher accepts it.
type Ruleset struct {
	rules     rules
	workspace string
	// readOnly cannot be written, and state not even read, whatever the user sets.
	readOnly []string
	state    string
}

// rules is what the launcher is told.
type rules struct {
	ABI             int    `json:"abi"`
	Areas           []area `json:"areas"`
	AbstractSockets bool   `json:"abstract_sockets,omitempty"`
}

// area allows a path and all below it, apart from its holes. Landlock can only
// allow, so a directory above a hole is split: each entry that it has at the
// launch gets a rule, and the directory itself gets none.
type area struct {
	Path  rawPath   `json:"path"`
	Holes []rawPath `json:"holes,omitempty"`
	Read  bool      `json:"read,omitempty"`
	Write bool      `json:"write,omitempty"`
	Make  createAs  `json:"make,omitempty"`
}

// createAs is what to create where an area is missing.
type createAs string

const (
	makeNothing   createAs = ""
	makeDirectory createAs = "directory"
	makeFile      createAs = "file"
)

// rawPath keeps bytes that are not UTF-8 through JSON, which would replace them.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(p)}).EscapedPath()), nil
}

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := url.PathUnescape(string(text))
	*p = rawPath(path)
	return err
}

// Wrap puts the launcher, a program and the arguments that lead it to Main, in front of argv.
func (r Ruleset) Wrap(launcher, argv []string) []string {
	encoded, _ := json.Marshal(r.rules) // strings, numbers and booleans always encode
	return slices.Concat(launcher, []string{string(encoded), "--"}, argv)
}
