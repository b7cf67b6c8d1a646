package policy

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/settings"
)

// outlivesRun denies, or asks about, work that is handed to someone else, and so escapes the
// run's sandbox, budget and end.
func outlivesRun(c script.Command) Verdict {
	switch {
	case argv.Any(c.Args, "--help --version"):
	case startsAgents(c):
		return preset(settings.Deny, "sub-agent", c.Name+" "+c.Args[0]+" would start agents outside this run's budget; do the work yourself.")
	case multiplexes(c):
		return preset(settings.Deny, "multiplexer", forMessage(c.Program)+
			" would hand work to a server outside this run, which has the operator's rights and outlives it; run the command yourself, in the background if need be.")
	case schedules(c):
		return preset(settings.Ask, "schedule", forMessage(c.Program)+
			" would change what runs outside this run; run the command yourself, or wait for the operator's approval.")
	}
	return Verdict{}
}

func startsAgents(c script.Command) bool {
	verb := argv.At(c.Args, 0)
	if c.Name == "vigil-fleet" {
		return argv.In(verb, "submit worker dev")
	}
	paidTrial := verb == "doctor" && slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--live") })
	return c.Name == "vigil" && (argv.In(verb, "run merge") || paidTrial)
}

func schedules(c script.Command) bool {
	switch c.Name {
	case "crontab":
		return !argv.Parse(c.Args, "-u").Has("-l -T -V")
	case "at", "batch":
		return !argv.Parse(c.Args, "-f -q -t").Has("-l -c -V")
	case "systemd-run":
		// A scope stays a child of its caller.
		return !argv.Any(c.Args, "--scope")
	case "launchctl":
		return argv.In(argv.At(c.Args, 0), "load bootstrap submit")
	case "schtasks":
		return argv.In(strings.ToLower(argv.At(c.Args, 0)), "/create /change /delete /run")
	}
	return argv.In(c.Name, "register-scheduledtask unregister-scheduledtask register-scheduledjob")
}

// multiplexes reports any use of a terminal multiplexer but asking for its version. Even a query can run a command, as tmux's #() does.
func multiplexes(c script.Command) bool {
	asksVersion := len(c.Args) == 1 && argv.In(c.Args[0], "-V -v")
	return argv.In(c.Name, "tmux screen zellij byobu tmuxinator tmuxp dtach abduco pueue") && (!asksVersion || (c.Name == "tmux" && c.Args[0] == "-v"))
}
