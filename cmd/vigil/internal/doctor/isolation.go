package doctor

import (
	"os"
	"strconv"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/shell"
)

// isolation says whether runs get a private view, and whether their network can be limited if that is asked for.
func (e *exam) isolation(s settings.Settings) (findings []Finding) {
	site := e.site(s)
	network, err := site.OpenNetwork(nil)
	if network.Close(); err != nil {
		findings = append(findings, fromMessage(Problem, strings.TrimSuffix(err.Error(), ", or run vigil doctor"), ""))
	}
	if !job.Sandboxed(s) {
		return findings
	}
	self, _ := os.Executable() // The fix then lacks the path.
	return append(findings, privateView(sandbox.ProbeView(e.state), sandbox.Probe().ClosesSockets, self))
}

func privateView(view sandbox.ViewSupport, closesSockets bool, self string) Finding {
	if view.Available {
		return found(Fine, "runs get a private view of your home and of /tmp")
	}
	finding := found(Warning, "runs get no private view, as %s, so they start with caches of their own", view.Why)
	if !closesSockets {
		finding.Message += ", and can reach your sockets"
	}
	if view.AppArmor {
		return finding.fix("install vigil's AppArmor profile, which a release has as apparmor/vigil, or write one for this file: "+
			"echo %s | sudo tee /etc/apparmor.d/vigil && sudo apparmor_parser -r /etc/apparmor.d/vigil",
			shell.PosixWords([]string{"abi <abi/4.0>, profile vigil " + strconv.Quote(self) + " flags=(unconfined) { userns, }"}))
	}
	return finding.fix("allow user namespaces (the sysctl user.max_user_namespaces, or the container's seccomp profile), and keep VIGIL_HOME on a local file system")
}
