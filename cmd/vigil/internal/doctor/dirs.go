package doctor

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree"
)

// dirs is where an examination starts its programs.
type dirs struct {
	// scratch is the working directory for --version.
	scratch string
	// state is vigil's own state directory if that is usable, so that the sandbox is a run's.
	state   string
	private []string
	port    int
	// work is to an examination what work/<id> is to a run. It exists only if anything is to be run.
	work string
}

// prepare must be followed by clear, even if it fails.
func (e *exam) prepare(stateUsable bool) (err error) {
	if e.scratch, err = os.MkdirTemp("", "vigil-"); err != nil {
		return err
	}
	state, err := config.StateDir(e.Env)
	if err != nil || !stateUsable {
		state = filepath.Join(e.scratch, "state")
	}
	if e.state, err = paths.Resolve(state); err != nil {
		return err
	}
	e.work = filepath.Join(e.state, "work", "doctor-"+rand.Text()[:6])
	if !e.runsChecks() {
		return nil
	}
	home, err := runtree.OpenHome(e.state)
	if err != nil {
		return err
	}
	defer home.Close()
	e.private, e.port = home.Private(), runtree.FreePorts()
	return os.Mkdir(e.work, 0o700)
}

func (g *dirs) clear() {
	if g.work != "" {
		_, _, _ = runtree.DirsIn(g.work).RemoveServiceTemps(), nofollow.RemoveTree(g.work), nofollow.RemoveTree(paths.ShortTemp(g.temp()))
	}
	_ = os.RemoveAll(g.scratch)
}

// temp is the checks' temporary directory.
func (g *dirs) temp() string {
	return filepath.Join(g.work, "tmp")
}

// site is for the user's workspace.
func (e *exam) site(s settings.Settings) job.Site {
	return job.Site{
		Settings: s, Registry: e.Registry, Env: e.Env, Workspace: e.workspace, State: e.state, Private: e.private,
		Dirs: runtree.DirsIn(e.work), RunID: "doctor", Port: e.port, Secluded: s.Proof.Secluded(),
	}
}

// scratchSite is site with a directory under dir in place of the user's workspace.
// That is its own repository, so that none above it can be written.
func (e *exam) scratchSite(s settings.Settings, dir string) job.Site {
	site := e.site(s)
	site.Workspace = filepath.Join(dir, "workspace")
	site.Repository, site.Dirs = site.Workspace, runtree.DirsIn(dir)
	return site
}

// withDirs gives an episode its home, temporary directory and socket under dir.
func withDirs(probe job.Episode, dir string) job.Episode {
	probe.Home, probe.Temp, probe.HookSocket = filepath.Join(dir, "home"), filepath.Join(dir, "tmp"), filepath.Join(dir, "hook.sock")
	return probe
}

func newMarker() string { return "VIGIL_DOCTOR_MARKER=" + rand.Text() }
