package sandbox

import (
	"fmt"
	"os"
	"unsafe"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// deathSignal belongs to the first thread, which initialises packages but need not be the one to exec.
var deathSignal = func() (signal int32) {
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_GET_PDEATHSIG, uintptr(unsafe.Pointer(&signal)), 0)
	return signal
}()

// confine binds the calling thread.
func confine(r rules) error {
	// First, so that a split of the directory above takes in what is made.
	for _, dir := range r.Make {
		makeMissing(string(dir))
	}
	if r.View != nil {
		if err := r.View.enter(); err != nil {
			return fmt.Errorf("make a private view: %w", err)
		}
	}
	if r.StandIn != nil {
		if err := r.StandIn.make(); err != nil {
			return fmt.Errorf("make a home for the run: %w", err)
		}
	}
	set, err := newKernelSet(r)
	if err != nil {
		return fmt.Errorf("create a Landlock ruleset: %w", err)
	}
	defer unix.Close(set.fd)
	for _, a := range r.Areas {
		if err := set.addArea(a); err != nil {
			return err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := ll.LandlockRestrictSelf(set.fd, 0); err != nil {
		return fmt.Errorf("enforce the Landlock ruleset: %w", err)
	}
	return os.NewSyscallError("keep the parent-death signal", unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(deathSignal), 0, 0, 0))
}

// keptCapabilities is what root's ordinary work needs. Among the rest are those
// that read other processes, sniff the network, load code or reach raw devices.
const keptCapabilities uint64 = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
	1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_SETPCAP | 1<<unix.CAP_NET_BIND_SERVICE |
	1<<unix.CAP_IPC_LOCK | 1<<unix.CAP_SYS_CHROOT | 1<<unix.CAP_SYS_NICE | 1<<unix.CAP_AUDIT_WRITE

// dropCapabilities is for good: with no_new_privs, no exec gives one back.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	held := sets
	for i := range sets {
		// Another user has only those that it was lent for mounting.
		var keep uint32
		if os.Geteuid() == 0 {
			keep = uint32(keptCapabilities >> (32 * i))
		}
		sets[i].Effective &= keep
		sets[i].Permitted &= keep
		sets[i].Inheritable = 0
	}
	if sets == held {
		return nil
	}
	return unix.Capset(&header, &sets[0])
}

func execProgram(program string, argv []string) error { return unix.Exec(program, argv, os.Environ()) }
