package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/awake"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/release"
)

const (
	oldestGit = "2.30"
	// One episode's records can take minSpace, and a night's checkpoints ampleSpace.
	minSpace, ampleSpace = 128 << 20, 1 << 30
)

func (e *exam) git() Finding {
	const install = "install git " + oldestGit + " or later; checkpoints need it"
	path, err := proc.LookPath("git", e.Env["PATH"])
	if err != nil {
		return found(Problem, "not on PATH").fix(install)
	}
	reply := e.askVersion([]string{path}, agentenv.Shared(e.Env, nil))
	finding := found(Fine, "%s at %s", reply.Version, path)
	switch {
	case reply.Failure != "":
		finding = found(Problem, "%s is broken: %s", path, reply.Failure).fix(install)
	case reply.Version == "":
		finding = found(Problem, "%s does not say its version", path).fix(install)
	case release.Older(reply.Version, oldestGit):
		finding = found(Problem, "%s at %s is too old", reply.Version, path).fix(install)
	}
	finding.Version = reply.Version
	return finding
}

// stateDirectory does not make the directory: it tries the nearest one that exists.
func (e *exam) stateDirectory() []Finding {
	const elsewhere = "set VIGIL_HOME to a directory that you can write"
	dir, err := config.StateDir(e.Env)
	if err != nil {
		return []Finding{fromMessage(Problem, err.Error(), elsewhere)}
	}
	nearest := dir
	for _, err = os.Lstat(nearest); errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest); _, err = os.Lstat(nearest) {
		nearest = filepath.Dir(nearest)
	}
	_, err = os.Stat(nearest)
	if err == nil {
		err = tryWriting(nearest)
	}
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return []Finding{found(Problem, "%s cannot be written: %v", dir, err).fix("correct its owner and permissions, or " + elsewhere)}
	}
	findings := []Finding{found(Fine, "%s can be written", dir)}
	if nearest != dir {
		findings[0] = found(Fine, "%s will be made by the first run", dir)
	} else if openToOthers(dir) {
		makePrivate := "chmod 700 %q"
		if runtime.GOOS == "windows" {
			makePrivate = `icacls "%s" /inheritance:r /grant:r "%%USERNAME%%:(OI)(CI)F"`
		}
		findings = append(findings, found(Warning, "other users can open %s, where prompts and checkpoints are kept", dir).fix(makePrivate, dir))
	}
	free, err := paths.FreeSpace(nearest)
	if err != nil {
		return append(findings, found(Note, "its free space is not known: %v", err))
	}
	return append(findings, space(free))
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".vigil-doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func space(free uint64) Finding {
	if free >= ampleSpace {
		return found(Fine, "%d GB are free", free>>30)
	}
	level := Warning
	if free < minSpace {
		level = Problem
	}
	return found(level, "only %d MB are free", free>>20).fix("free some space, or set VIGIL_HOME to a directory on a larger disk")
}

func staysAwake(wanted bool) Finding {
	if !wanted {
		return found(Note, "not asked for")
	}
	release, err := awake.Hold("vigil doctor")
	if err != nil {
		return found(Warning, "vigil cannot keep this machine awake: %v", err).
			fix("turn off automatic sleep for the night; if this machine never sleeps, set keep_awake = false under [run]")
	}
	release()
	return found(Fine, "vigil can keep this machine awake")
}

func (e *exam) findWorkspace() []Finding {
	// People run the doctor from anywhere, their home directory included.
	level := Warning
	if e.Dir != "" {
		level = Problem
	}
	var err error
	if e.workspace, err = e.Workspace(e.Dir); err != nil {
		return about("workspace", "", fromMessage(level, err.Error(), "name another with --workspace"))
	}
	findings := []Finding{found(Fine, "%s", e.workspace)}
	for _, warning := range inspect.Warnings(e.workspace) {
		findings = append(findings, fromMessage(Warning, warning, "take it out, and keep it in a git credential helper"))
	}
	for _, warning := range config.MisplacedFiles(e.workspace) {
		findings = append(findings, fromMessage(Warning, warning, ""))
	}
	return about("workspace", "", findings...)
}

func (e *exam) exposed(s settings.Settings) (findings []Finding) {
	if e.workspace == "" {
		return nil
	}
	for _, warning := range e.Exposed(e.site(s)) {
		findings = append(findings, fromMessage(Warning, warning, ""))
	}
	return about("sandbox", "", findings...)
}

func confinement(off bool, support sandbox.Support) []Finding {
	const newer = "run vigil in a container or an account of its own, or on a recent Linux with Landlock enabled"
	const without = "only the command policy and each CLI's own permissions hold agents, because "
	if off {
		return []Finding{found(Warning, without+"it is switched off").fix("remove enabled = false under [sandbox]")}
	}
	if !support.Available {
		return []Finding{fromMessage(Warning, without+support.Why, newer)}
	}
	findings := []Finding{found(Fine, "Landlock, version %d", support.ABI)}
	for _, gap := range support.Gaps {
		findings = append(findings, found(Warning, "%s", gap).fix(newer))
	}
	return findings
}

func openToOthers(path string) bool {
	dir, err := nofollow.OpenRoot(path)
	if err != nil {
		return false
	}
	defer dir.Close()
	return !dir.IsPrivate()
}
