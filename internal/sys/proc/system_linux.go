package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Adopt makes this process the parent of every descendant that loses its own,
// and from then on collects those that die.
//
// An orphan is known by being a child in another session that this package did
// not start. So os/exec keeps its exit statuses, as long as it is not asked for
// a new session: use Start or Spawn for that.
func Adopt() error { return adoptOnce() }

var adoptOnce = sync.OnceValue(func() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("become a subreaper: %w", err)
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)
	tracked.Lock()
	tracked.adopting = true
	tracked.Unlock()
	go func() {
		for range deaths {
			reapOrphans()
		}
	}()
	return nil
})

// anyDeadChild collects nothing. It is one system call, where a look at the children is dozens.
func anyDeadChild() bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	cannotTell := err != nil && !errors.Is(err, unix.ECHILD)
	return info.Signo != 0 || cannotTell
}

func reapOrphans() {
	if !anyDeadChild() {
		return
	}
	tracked.Lock()
	defer tracked.Unlock()
	// A failed scan is made up for at the next death, or when a tree ends.
	if seen, err := descendants(1); err == nil {
		seen.reapOrphans()
	}
}

func sessionThatDiesWithUs() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

var bootID = sync.OnceValue(func() string {
	return string(bytes.TrimSpace(readProc("/proc/sys/kernel/random/boot_id")))
})

// readProc gives nothing for a process that is gone or not ours to read. It
// avoids os.File, which would double the number of system calls.
func readProc(path string) []byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var data []byte
	for {
		data = slices.Grow(data, 512)
		n, _ := unix.Read(fd, data[len(data):cap(data)])
		if n <= 0 {
			return data
		}
		data = data[:len(data)+n]
	}
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// statFields starts after the name, which may hold spaces and brackets.
func statFields(pid int) []string {
	stat := readProc(procPath(pid, "stat"))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// kernelThread is PF_KTHREAD. Such a process is nobody's, and most that a machine lists are such.
const kernelThread = 0x00200000

func inspect(pid int) (process, bool) {
	fields := statFields(pid)
	const state, parent, session, flags, threads, started = 0, 1, 3, 6, 17, 19
	if len(fields) <= started || fields[state] == "X" || fields[threads] == "0" {
		return process{}, false
	}
	if bits, _ := strconv.ParseUint(fields[flags], 10, 64); bits&kernelThread != 0 {
		return process{}, false
	}
	// A process whose first thread has ended shows as a zombie while the others run on.
	p := process{pid: pid, zombie: fields[state] == "Z" && fields[threads] == "1", stopped: fields[state] == "T"}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.session, _ = strconv.Atoi(fields[session])
	p.started, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, true
}

func environment(pid int) []string {
	block := readProc(procPath(pid, "environ"))
	if len(block) == 0 {
		// It reads as empty during an exec, which is just where a new daemon is.
		for tries := 0; tries < 1000 && inExec(pid); tries++ {
			time.Sleep(time.Millisecond)
		}
		block = readProc(procPath(pid, "environ"))
	}
	return strings.Split(string(block), "\x00")
}

// inExec reports whether a process has memory but no program in it yet.
func inExec(pid int) bool {
	const memorySize, codeStart = 20, 23
	fields := statFields(pid)
	return len(fields) > codeStart && fields[memorySize] != "0" && fields[codeStart] == "0"
}

func numbers(words []string) []int {
	var found []int
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}

func numberedEntries(path string) ([]int, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	return numbers(names), err
}

func everyProcess() (table, error) {
	pids, err := numberedEntries("/proc")
	if err != nil {
		return table{}, fmt.Errorf("list processes: %w", err)
	}
	var seen table
	for _, pid := range pids {
		if p, ok := inspect(pid); ok {
			seen.processes = append(seen.processes, p)
		}
	}
	return seen, nil
}

// kernelListsChildren is false for kernels built without CONFIG_PROC_CHILDREN.
var kernelListsChildren = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/thread-self/children")
	return err == nil
})

func childrenOf(pid int) ([]int, error) {
	threads, err := numberedEntries(procPath(pid, "task"))
	var children []int
	for _, thread := range threads {
		list := readProc(procPath(pid, "task/"+strconv.Itoa(thread)+"/children"))
		children = append(children, numbers(strings.Fields(string(list)))...)
	}
	return children, err
}

// descendants lists at least the given number of generations below this process.
func descendants(generations int) (table, error) {
	if !kernelListsChildren() {
		return everyProcess()
	}
	pids, err := childrenOf(os.Getpid())
	if err != nil {
		return table{}, fmt.Errorf("list child processes: %w", err)
	}
	var seen table
	for generation := 1; len(pids) > 0; generation++ {
		var next []int
		for _, pid := range pids {
			p, ok := inspect(pid)
			if !ok {
				// The kernel may skip an entry when another leaves the list as it is read.
				seen.incomplete = seen.incomplete || generation == 1
				continue
			}
			seen.processes = append(seen.processes, p)
			if generation < generations {
				// If it has just died, its children are ours at the next scan.
				children, _ := childrenOf(pid)
				next = append(next, children...)
			}
		}
		pids = next
	}
	return seen, nil
}
