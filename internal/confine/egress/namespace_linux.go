package egress

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/sys/proc"
)

// makerName, as a process's name, has any program that links this package set up its own network namespace,
// send its parent the descriptors that it needs, and exit. The arguments are further ports to listen on.
const makerName = "vigil-network"

func init() {
	if len(os.Args) == 0 || os.Args[0] != makerName {
		return
	}
	if err := sendNamespace(os.Args[1:]); err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func sendNamespace(ports []string) error {
	const parent = 3
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	control, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err := cmp.Or(err, unix.IoctlIfreq(control, unix.SIOCSIFFLAGS, loopback)); err != nil {
		return fmt.Errorf("bring loopback up: %w", err)
	}
	var descriptors []int
	for _, name := range []string{"net", "user"} {
		fd, err := unix.Open("/proc/self/ns/"+name, unix.O_RDONLY, 0)
		if err != nil {
			return err
		}
		descriptors = append(descriptors, fd)
	}
	// The namespace has no address but loopback's. The proxy's port is chosen last, so that it takes none of the others.
	var files []*os.File
	for _, port := range append(ports, "0") {
		address := ":" + port
		if port == "0" {
			address = "127.0.0.1:0"
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		files, descriptors = append(files, file), slices.Insert(descriptors, 2, int(file.Fd()))
	}
	defer runtime.KeepAlive(files)
	return unix.Sendmsg(parent, []byte{0}, unix.UnixRights(descriptors...), nil, 0)
}

// make fills in the namespace and its listeners, of which the first is the proxy's.
func (n *Network) make(ports []int) error {
	files, err := receiveNamespace(ports)
	if err != nil {
		return err
	}
	n.namespaces = files[:2]
	for _, file := range files[2:] {
		listener, err := net.FileListener(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		n.listeners = append(n.listeners, listener)
	}
	// Go cannot join a user namespace, which takes a process with one thread.
	nsenter, err := proc.LookPath("nsenter", systemPath)
	if err != nil {
		return errors.New("util-linux's nsenter is not installed")
	}
	held := func(i int) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), n.namespaces[i].Fd()) }
	if n.enter = []string{nsenter, "--net=" + held(0)}; !proc.MayMount() {
		n.enter = append(n.enter, "--user="+held(1), "--preserve-credentials")
	}
	trial := n.Wrap([]string{"/bin/sh", "-c", ":"}, true)
	if said, err := exec.Command(trial[0], trial[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("no program can enter its namespace, which takes util-linux 2.35 (%s)", bytes.TrimSpace(said))
	}
	return nil
}

// systemPath has no directory that an agent could write.
const systemPath = "/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin"

func receiveNamespace(ports []int) (files []*os.File, _ error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "socket")
	defer theirs.Close()
	maker := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{makerName}, Env: []string{"GORACE=atexit_sleep_ms=0"}, ExtraFiles: []*os.File{theirs}, SysProcAttr: &syscall.SysProcAttr{},
	}
	for _, port := range ports {
		maker.Args = append(maker.Args, strconv.Itoa(port))
	}
	proc.Unshare(maker.SysProcAttr, unix.CLONE_NEWNET)
	if said, err := maker.Output(); err != nil {
		return nil, fmt.Errorf("no network namespace can be made (%s)", cmp.Or(string(said), err.Error()))
	}
	control := make([]byte, unix.CmsgSpace(4*(len(ports)+3)))
	_, size, _, _, err := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC|unix.MSG_DONTWAIT)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	for _, fd := range descriptors {
		files = append(files, os.NewFile(uintptr(fd), "namespace"))
	}
	return files, err
}

// Wrap gives the command line that runs argv in the Network. With ownMounts it starts as proc.Unshare would start it.
func (n *Network) Wrap(argv []string, ownMounts bool) []string {
	wrapper := slices.Concat(n.enter, []string{"--"})
	if ownMounts {
		wrapper = append(wrapper, filepath.Join(filepath.Dir(n.enter[0]), "unshare"), "--mount", "--propagation=unchanged")
		if !proc.MayMount() {
			wrapper = append(wrapper, "--user", "--map-current-user", "--keep-caps")
		}
	}
	return append(wrapper, argv...)
}
