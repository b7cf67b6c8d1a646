package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Listing is left alone, since tools list the directories above a project.
// Running a program needs only the right to read it.
const (
	readRights  = ll.AccessFSReadFile
	writeRights = ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRefer | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
	neverGiven = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	// fileRights are all that a rule may give on something other than a directory.
	fileRights = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSResolveUnix
)

// kernelSet takes rules by descriptor, so that what is judged is what is allowed.
type kernelSet struct {
	fd      int
	handled uint64
}

func newKernelSet(r rules) (kernelSet, error) {
	abi := r.ABI
	attr := ll.RulesetAttr{HandledAccessFS: readRights | writeRights | neverGiven}
	if abi < abiRefer {
		attr.HandledAccessFS &^= ll.AccessFSRefer
	}
	if abi < abiTruncate {
		attr.HandledAccessFS &^= ll.AccessFSTruncate
	}
	if abi >= abiScopes {
		attr.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if abi >= abiSockets && !r.OpenSockets {
		attr.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	if r.AbstractSockets {
		attr.Scoped &^= ll.ScopeAbstractUnixSocket
	}
	fd, err := ll.LandlockCreateRuleset(&attr, 0)
	return kernelSet{fd: fd, handled: attr.HandledAccessFS}, err
}

func (k kernelSet) addArea(a area) error {
	var rights uint64
	if a.Read {
		rights |= readRights
	}
	if a.Write {
		rights |= writeRights
	}
	if a.Connect {
		rights |= ll.AccessFSResolveUnix
	}
	return k.add(unix.AT_FDCWD, string(a.Path), string(a.Path), rights&k.handled, a.holes())
}

// add allows path, which is name in the directory parent, or splits it around holes.
func (k kernelSet) add(parent int, name, path string, rights uint64, holes []string) error {
	if withinAny(path, holes) {
		return nil
	}
	fd, err := openPlain(parent, name, unix.O_PATH)
	if isOutOfResources(err) {
		return fmt.Errorf("open %s: %w", path, err)
	} else if err != nil {
		return nil //nolint:nilerr // What is missing, out of reach or a link is not allowed.
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil {
		return nil //nolint:nilerr // Nor is a mount that has died.
	}
	switch kind := stat.Mode & unix.S_IFMT; {
	case kind == unix.S_IFBLK:
		return nil
	case kind != unix.S_IFDIR:
		rights &= fileRights
	case holdsAny(path, holes):
		for _, entry := range entries(fd, path, holes) {
			if path == "/dev" && isConsole(entry) {
				continue
			}
			if err := k.add(fd, entry, filepath.Join(path, entry), rights, holes); err != nil {
				return err
			}
		}
		return nil
	}
	if rights == 0 {
		return nil
	}
	err = ll.LandlockAddPathBeneathRule(k.fd, &ll.PathBeneathAttr{ParentFd: fd, AllowedAccess: rights}, 0)
	// EBADFD is for the kernel's internal files, such as a mounted namespace, which take no rules.
	if err != nil && !errors.Is(err, unix.EBADFD) {
		return fmt.Errorf("allow %s: %w", path, err)
	}
	return nil
}

// entries falls back on the ways to the holes where a directory cannot be listed.
func entries(fd int, path string, holes []string) (names []string) {
	if listing, err := openPlain(fd, ".", unix.O_RDONLY|unix.O_DIRECTORY); err == nil {
		dir := os.NewFile(uintptr(listing), path)
		defer dir.Close()
		if names, err := dir.Readdirnames(0); err == nil {
			return names
		}
	}
	for _, hole := range holes {
		if within(hole, path) {
			name, _, _ := strings.Cut(strings.TrimPrefix(hole[len(path):], "/"), "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// openPlain follows no link. The plan resolved every path, so one found now is new.
func openPlain(parent int, name string, flags uint64) (int, error) {
	for {
		fd, err := unix.Openat2(parent, name, &unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// isOutOfResources is trouble of the launcher's own, which says nothing about the path.
func isOutOfResources(err error) bool {
	return errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM) || errors.Is(err, unix.ENOSYS)
}

// isConsole reports one of the machine's own screens, which are half of /dev and no process's business.
func isConsole(name string) bool {
	number, isTerminal := strings.CutPrefix(name, "tty")
	_, err := strconv.Atoi(number)
	return strings.HasPrefix(name, "vcs") || (isTerminal && err == nil)
}
