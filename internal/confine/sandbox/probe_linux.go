package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
)

// signalErratum is set once a scoped process can signal its own threads.
const signalErratum = 1 << 1

func probe() Support {
	abi, err := ll.LandlockGetABIVersion()
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return Support{Why: "Landlock is turned off in this kernel; add landlock to its lsm= boot option"}
	case errors.Is(err, unix.ENOSYS):
		return Support{Why: "this kernel has no Landlock, which came with Linux 5.13, or a container hides it"}
	case err != nil:
		return Support{Why: "the kernel refuses Landlock (" + err.Error() + "); a container's seccomp profile may block it"}
	}
	if errata, err := ll.LandlockGetErrata(); abi >= abiScopes && (err != nil || errata&signalErratum == 0) {
		abi = abiScopes - 1
	}
	return Support{Available: true, ABI: abi, Gaps: gaps(abi), ClosesSockets: abi >= abiSockets}
}

func gaps(abi int) (gaps []string) {
	if abi < abiRefer {
		gaps = append(gaps, "files cannot be renamed or linked from one directory to another, which breaks some builds (needs Linux 5.19)")
	}
	if abi < abiTruncate {
		gaps = append(gaps, "an agent can truncate files that it cannot write (needs Linux 6.2)")
	}
	if abi < abiScopes {
		gaps = append(gaps, "an agent can signal other processes, vigil included, and reach abstract sockets (needs Linux 6.15, or an updated 6.12)")
	}
	return gaps
}

// trialName, as a process's name, has any program that links this package try a view and exit.
const trialName = "vigil-view-trial"

func init() {
	if len(os.Args) != 2 || os.Args[0] != trialName {
		return
	}
	dir := os.Args[1]
	home := rawPath(filepath.Join(dir, "home"))
	makeMissing(filepath.Join(dir, stageDir))
	makeMissing(string(home))
	trial := view{Dir: rawPath(dir), Mounts: []mount{
		{Path: home, Kind: asHome, Source: home, Layers: []rawPath{"layer"}},
		{Path: home + "/null", Kind: asReadOnly, Source: os.DevNull, In: home},
	}}
	if err := cmp.Or(trial.enter(), os.WriteFile(string(home)+"/file", nil, 0o600)); err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func probeView(parent string) ViewSupport {
	dir, err := os.MkdirTemp(resolve(parent).path, ".trial")
	if err != nil {
		return ViewSupport{Why: "none could be tried: " + err.Error()}
	}
	defer func() { _ = nofollow.RemoveTree(dir) }() // It holds a few empty directories.
	trial := &exec.Cmd{Path: "/proc/self/exe", Args: []string{trialName, dir}, Dir: "/", Env: []string{"GORACE=atexit_sleep_ms=0"}, SysProcAttr: &syscall.SysProcAttr{}}
	proc.Unshare(trial.SysProcAttr, unix.CLONE_NEWNS)
	said, err := trial.Output()
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	switch {
	case err == nil:
		return ViewSupport{Available: true}
	case string(restricted) == "1\n" && os.Geteuid() != 0:
		return ViewSupport{Why: "AppArmor allows user namespaces only to programs that have a profile", AppArmor: true}
	case len(said) == 0:
		return ViewSupport{Why: "this system or container allows no user namespaces"}
	}
	return ViewSupport{Why: "no overlay can be mounted on the file system of " + parent + " (" + string(said) + ")"}
}
