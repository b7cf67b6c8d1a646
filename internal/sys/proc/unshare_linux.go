package proc

import (
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// MayMount reports whether this process has the power to make namespaces outside a user namespace of their own.
var MayMount = sync.OnceValue(func() bool {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	return unix.Capget(&header, &sets[0]) == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
})

// Unshare has a process start in new namespaces, as the same user, with the power to set them up. It must give that up itself.
func Unshare(attributes *syscall.SysProcAttr, namespaces uintptr) {
	if attributes.Cloneflags |= namespaces; MayMount() {
		return
	}
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	// An overlay does its work with the powers of whoever mounted it.
	attributes.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE,
		unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_CHOWN, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_MKNOD,
	}
}

func ownMounts(attributes *syscall.SysProcAttr) { Unshare(attributes, unix.CLONE_NEWNS) }
