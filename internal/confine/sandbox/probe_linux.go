package sandbox

import (
	"errors"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that added something in use here.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScopes   = 6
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
	return Support{Available: true, ABI: abi, Gaps: gaps(abi)}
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
