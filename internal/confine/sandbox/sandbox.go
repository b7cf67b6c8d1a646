// Package sandbox confines a process and all its descendants on Linux. They read
// the system, the workspace and their tools, and nothing else of the home. They
// write only what a Grant gives them, reach none of the user's sockets, and signal
// nobody outside. Nothing that a confined process can write widens a later grant.
//
// Plan sorts the file system into places, each with one use. Where namespaces are
// allowed, the process gets a private view made of mounts, with Landlock behind it.
// Elsewhere Landlock alone holds, and a directory of links stands in for the home.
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

// Support is what Landlock can enforce on this system.
type Support struct {
	Available bool
	// ABI is the version of Landlock.
	ABI int
	// Gaps says, a phrase each, where this kernel falls short.
	Gaps []string
	// ClosesSockets means that Landlock can refuse a Unix socket by its path.
	ClosesSockets bool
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
	// DiscardWrites, in a view, sends what is written in the workspace to the last of Home's layers.
	DiscardWrites bool
	// Repository is the root of the workspace's checkout when the run started. When set,
	// removing the workspace's .git does not win the repository above it.
	Repository string
	// Unrestricted leaves the home and the sockets open. With WriteWorkspace, it allows writing anywhere but State.
	Unrestricted bool
	// View asks for a private view. Only ProbeView can say whether one can be had.
	View bool
	// AbstractSockets leaves those of other processes within reach.
	AbstractSockets bool
	// State can be neither read nor written, apart from what this Grant names under State/work.
	State string
	Home  Home
	// Own lists further directories that the process may write, and Temp is the one behind its TMPDIR.
	Own  []string
	Temp string
	// ServiceTemps is the Temp of each of the run's services, whose sockets stay within reach.
	ServiceTemps []string
	// Programs lists the paths in an agent's command line. They can be read, with what is installed beside them.
	Programs []string
	// Commands lists the run's checks, setup and services. A script that one of them names in /tmp stays in view.
	Commands []string
	// Self is vigil's own file, which can be run and not replaced, and Kept a copy of it under State.
	Self, Kept string
	// CLIReads lists the agent CLI's own files, and CLICredentials those of a cloud account that it signs in with.
	CLIReads, CLICredentials []string
	// Logins lists the stored logins of agent CLIs, which are closed unless CLIReads has them.
	Logins []string
	// Hook is the socket on which the run answers the CLI.
	Hook string
	// Secluded can be neither read nor written, whatever the user sets.
	Secluded []string
	// Checkout, if Workspace is a clone, is what it was cloned from. It is closed like the home, and a view has the clone there.
	Checkout string
	// Original, if Workspace is a scratch copy, is what it is a copy of. It can be read even if it lies in State.
	Original string
	User     settings.Sandbox
	// Env is the process's environment, which places the home, the tools and the caches.
	Env map[string]string
	// Operator is vigil's own environment, which may place credentials by
	// variables that the process is not given. It is optional.
	Operator map[string]string
}

// Home says where a process's writes to the home and to /tmp end up.
type Home struct {
	// Dir holds the layers and the private /tmp. It is under State/work.
	Dir string
	// Layers names them, lowest first. The process sees them all over the real home, and writes the last.
	Layers []string
	// Fresh empties the last layer at the launch.
	Fresh bool
	// Durable keeps that layer whole through a power cut, at some cost in speed.
	Durable bool
	// Caches, where there is no view, holds the package caches that stand in for the user's.
	Caches string
}

// Ruleset is a Grant with every path resolved. The zero Ruleset refuses nothing,
// and no launcher accepts it.
type Ruleset struct {
	rules  rules
	places places
	home   Home
	// Variables is those that the process must be given in place of its own.
	Variables map[string]string

	workspace string
	// readOnly cannot be written, and state and secluded not even read, whatever the user sets.
	readOnly, secluded []string
	state              string
	// lockfiles are those above the workspace that are written to a layer, and copied back.
	lockfiles []string
}

// rules is what the launcher is told.
type rules struct {
	ABI             int    `json:"abi"`
	Areas           []area `json:"areas"`
	AbstractSockets bool   `json:"abstract_sockets,omitempty"`
	OpenSockets     bool   `json:"open_sockets,omitempty"`
	// Make lists the directories to make first, if they are missing.
	Make []rawPath `json:"make,omitempty"`
	// At most one of these is set.
	View    *view    `json:"view,omitempty"`
	StandIn *standIn `json:"stand_in,omitempty"`
}

// area allows a path and all below it, apart from its holes. Landlock can only
// allow, so a directory above a hole is split: each entry that it has at the
// launch gets a rule, and the directory itself gets none.
type area struct {
	Path    rawPath   `json:"path"`
	Holes   []rawPath `json:"holes,omitempty"`
	Read    bool      `json:"read,omitempty"`
	Write   bool      `json:"write,omitempty"`
	Connect bool      `json:"connect,omitempty"`
}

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

// HasView reports whether the launcher must be started in a mount namespace of its own, with the power to mount there.
func (r Ruleset) HasView() bool { return r.rules.View != nil }

// Wrap puts the launcher, a program and the arguments that lead it to Main, in front of argv.
func (r Ruleset) Wrap(launcher, argv []string) []string {
	encoded, _ := json.Marshal(r.rules) // strings, numbers and booleans always encode
	return slices.Concat(launcher, []string{string(encoded), "--"}, argv)
}
