// Package adapters is the seam between vigil and the agent CLIs. An adapter
// turns a request into a launch, and the CLI's output into steps and a typed
// outcome. It never starts a process, and never puts a secret or a prompt in
// an argument.
package adapters

import (
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Adapter drives one kind of CLI.
type Adapter interface {
	Traits() Traits
	// Bill says who would pay for a model, or for the default one, given the environment the CLI would get.
	Bill(agent settings.Agent, model string, env map[string]string) Bill
	// Launch describes the process for one episode. It may read the account's
	// files but writes nothing, so it also serves to vet settings before a run
	// starts: its errors name the setting and the fix.
	Launch(Request) (Launch, error)
	NewDecoder() Decoder
}

// Bill is where an episode's work would go, and at whose cost. What is not known is empty.
type Bill struct {
	Payer settings.Payer
	// Model is the one that would work, or the dearest that the CLI might pick.
	Model string
	// Endpoint is the server's URL, unless it is the provider's usual one.
	Endpoint string
	// Variables and Keys add to those of Traits what this account's configuration calls for.
	Variables, Keys []string
}

// Hooked is an Adapter whose CLI puts every tool call to Request.Hook.
type Hooked interface {
	Adapter
	// ReadCall understands what the CLI gave the hook on its standard input.
	ReadCall(request Request, payload []byte) (episode.ToolUse, error)
	// Permit is what the hook prints to let a call through.
	Permit() string
}

// LoginKeeper is an Adapter whose CLI stores a login, which other agents and checks must not read.
type LoginKeeper interface {
	Adapter
	// Logins lists the files that may hold one, given the account's environment.
	Logins(env map[string]string) []string
}

// Renewer is an Adapter whose CLI renews a stored login with a token that works once.
type Renewer interface {
	Adapter
	// Expiry is when the CLI must renew that entry of a login file, or zero if never.
	Expiry(login []byte, entry string) time.Time
}

// Traits is what a CLI is and can do, as data.
type Traits struct {
	Name    string
	Aliases []string
	// Program is looked up in PATH. It is empty when the user must name one.
	Program string
	// Install is the command that installs the CLI, and Login the way to sign in.
	Install, Login string
	// TestedVersion is the one that every test runs, and OldestVersion the oldest that has been run. An older one is refused.
	TestedVersion, OldestVersion string
	// Variables are the provider variables that this CLI alone gets; a trailing *
	// matches any ending. Keys are those among them that bill by use.
	Variables, Keys []string
	// HomeVariable moves the directory in which the CLI keeps its files, if it writes there even to say its version.
	HomeVariable string
	// Efforts are the only levels that the CLI takes. With none, any word is passed on.
	Efforts []string
	// ReportsTokens says whether a budget can be enforced. Without ReportsCost, vigil prices the tokens.
	ReportsTokens, ReportsCost bool
	// StopsAtCost is set when the CLI itself keeps to Request.MaxCostUSD.
	StopsAtCost bool
	// ShowsOpenTools is set when a tool call appears as it starts. Without it,
	// any silence may be a long build.
	ShowsOpenTools bool
	// ConfinesAccess is set when the CLI holds an episode to its Access.
	ConfinesAccess bool
	// MayNotAsk is set when nothing makes the CLI put its tool calls to the hook.
	MayNotAsk bool
	// ShellReads is set when even Read access has a shell, as the CLI reads with nothing else.
	ShellReads bool
}

// InstallTested is the command that installs the tested version.
func (t Traits) InstallTested() string {
	return strings.TrimSuffix(t.Install, "@"+t.TestedVersion) + "@" + t.TestedVersion
}

// Access is the tools an episode gets. No level has sub-agents.
type Access int

// Each level includes the ones before it.
const (
	// Read is reading and searching files, with no shell.
	Read Access = iota
	// Shell adds commands, but no edit tools.
	Shell
	// Edit adds the tools that write files.
	Edit
)

// Request is one episode to launch.
type Request struct {
	Prompt string
	// System is the GOOS that the CLI runs on.
	System string
	// Workspace is an absolute path with no links in it.
	Workspace string
	Access    Access
	// Unconfined lifts the CLI's own limit on where its commands may write.
	Unconfined bool
	// Sandboxed means that vigil's kernel sandbox holds the process to its
	// Access, so a sandbox of the CLI's own is not needed and may not start.
	Sandboxed bool
	// NoSandbox means that the user has turned sandboxing off, so one that the CLI can do without stays off too.
	NoSandbox bool
	// Writable lists the further directories that the user lets commands write.
	Writable []string
	// Web adds the CLI's tools for fetching and searching the web.
	Web           bool
	Agent         settings.Agent
	Model, Effort string
	// Env is the environment the process will get, before Launch.Env.
	Env map[string]string
	// Shared names those of Env that are the commands' as much as the CLI's.
	Shared []string
	// Overrides is the variables that the sandbox then sets, as when it gives the run a home of its own.
	Overrides map[string]string
	// Home is a directory for this agent alone that lasts the whole run.
	Home string
	// Temp is this episode's own fresh directory.
	Temp string
	// AttachmentDir, if set, is a directory in Temp with files that the prompt tells the agent to open.
	AttachmentDir string
	// Private lists the directories of vigil's state, which the agent must not read or edit.
	Private []string
	// MaxCostUSD is what is left of the cost budget; zero is no limit.
	MaxCostUSD float64
	MCP        []settings.MCPServer
	// Hook, when set, is asked before every tool call.
	Hook *Hook
	// RemoteWrites means that the Hook may allow a push or a gh write, so the
	// CLI's own rules against them, which would overrule it, are left out.
	RemoteWrites bool
}

// OnWindows reports whether the launch is for Windows.
func (r Request) OnWindows() bool { return r.System == "windows" }

// Hook is a program that decides on tool calls.
type Hook struct {
	// Argv takes a call on its standard input. It exits with 0 and prints the
	// adapter's Permit, or with 2 and the reason on its standard error.
	Argv []string
	// Loaded must be run, to its end, once the hook is in force and before any
	// tool call. An episode that calls a tool without it is ended as a failure.
	Loaded []string
	// Timeout is how long the CLI must wait. The hook denies before that.
	Timeout time.Duration
}

// Launch is the process that serves a Request.
type Launch struct {
	// Wrapper, if set, is the command line of a sandbox or a bridge, which comes before the agent's Argv.
	Wrapper []string
	// Args follow the agent's Argv.
	Args []string
	// Env is added to Request.Env.
	Env   map[string]string
	Stdin string
	// Files are made before the start.
	Files []File
	// Readable lists the account's files that the CLI must read, beyond those that Files link to.
	Readable []string
	// Credentials lists the files of a cloud account that it must read. The rest of that account stays closed.
	Credentials []string
	// Login is the account's file that a Renewer may renew, and LoginEntry the part of it in use.
	Login, LoginEntry string
	// Provider lists the hosts or URLs that it must reach for its model and its login.
	Provider []string
	// LeftoverDirs lists directories that the CLI may leave behind. Any that is new and
	// empty when the episode ends is removed.
	LeftoverDirs []string
	// DryRun is for a CLI that would ask its model before a dropped hook could
	// be noticed. It replaces Args in a first run that loads the hook and can reach
	// no model. Unless the hook loads in that run, it is the whole episode.
	DryRun []string
	// EndsItsOwn means that the first process is asked to end ahead of the others, so that it can wind them down.
	EndsItsOwn bool
	// Log is a glob under Temp. When set, the CLI's records are read from the
	// first file to match it, as it grows, and not from stdout.
	Log string
}

// Argv is the whole command line, given the agent's own.
func (l Launch) Argv(agent []string) []string { return slices.Concat(l.Wrapper, agent, l.Args) }

// Reads lists all the account's files that the CLI must be able to read.
func (l Launch) Reads() []string {
	paths := slices.Clone(l.Readable)
	for _, file := range l.Files {
		if file.LinkTo != "" {
			paths = append(paths, file.LinkTo)
		}
	}
	return paths
}

// File is something a CLI needs under Request.Home or Request.Temp. Exactly one
// of Content, CopyOf, LinkTo, LoginOf and Dir is set.
type File struct {
	// Path is absolute.
	Path    string
	Content []byte
	// CopyOf is a file or tree to copy, following links, unless Path is there
	// already. Under Home that freezes it for the run.
	CopyOf string
	LinkTo string
	// LoginOf is a stored login in JSON. Path, which is in a directory directly under Home, is a copy that is kept in step with it.
	LoginOf string
	Dir     bool
	// Fresh, with Dir, removes whatever an earlier episode left there.
	Fresh bool
}

// Decoder reads one episode's output in bounded memory. It is fed a stored
// stream just as a live one.
type Decoder interface {
	// Line takes one line, without its ending, and must not keep the slice.
	Line(line []byte) []episode.Step
	// Done reports that the output so far settles the outcome, so the process
	// has nothing more to give. Later lines may make it false again.
	Done() bool
	// Outcome judges the episode. A success has a non-blank answer. Usage is
	// filled in for failures too, as an estimate if the stream ended early.
	Outcome(Exit) episode.Outcome
}

// RetryWatcher is a Decoder for a CLI that would go on retrying by itself.
type RetryWatcher interface {
	Decoder
	// GaveUp reports that the stream is done for good, with a failure. The
	// process is then ended at once, and its later lines are not decoded.
	GaveUp() bool
}

// ServerWatcher is a Decoder for a CLI that goes on without an MCP server that did not start.
type ServerWatcher interface {
	Decoder
	// FailedServers picks those from the names that were declared. If the CLI does not say which one it was, the name is "a or b".
	FailedServers(declared []string, stderr string) []string
}

// HookWatcher is a Decoder that can tell from the stream when the CLI is past loading its hooks.
type HookWatcher interface {
	Decoder
	// HookShouldBeLoaded reports that Hook.Loaded must have been run by now.
	HookShouldBeLoaded() bool
}

// Exit is how the process ended.
type Exit struct {
	// Code is -1 when Signal is set or Unknown is.
	Code   int
	Signal string
	// Unknown means the exit says nothing: vigil ended the process, or was not
	// there to see it end. The stream alone decides.
	Unknown bool
	// Stderr is the end of the standard error.
	Stderr string
	// At is the time of the exit, in the local zone, for reading reset times.
	At time.Time
}

// Registry lists adapters in the order that a default agent is looked for.
type Registry []Adapter

// Find returns the adapter with this name or alias, in any letter case.
func (r Registry) Find(name string) (Adapter, bool) {
	name = strings.ToLower(name)
	for _, adapter := range r {
		if traits := adapter.Traits(); traits.Name == name || slices.Contains(traits.Aliases, name) {
			return adapter, true
		}
	}
	return nil, false
}
