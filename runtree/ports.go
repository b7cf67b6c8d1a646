package runtree

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"strconv"
	"strings"
	"syscall"

	"github.com/vigil/vigil/internal/sys/nofollow"
)

// portsDir has a lock for each block of ports, which names the run that last had it, and the locks by which services take turns.
const portsDir = "ports"

// The blocks lie below the ports that systems hand out by themselves.
const firstPort, blockSize, blocks = 20000, 10, 1200

// LeasePorts gives the first of ten ports that are the run's alone until release is called. It gets the same again if they are free.
func (r *Run) LeasePorts() (first int, release func(), _ error) {
	if err := r.home.dir.MkdirCache(portsDir); err != nil {
		return 0, nil, err
	}
	// Runs under another state directory start their search elsewhere.
	start := int(crc32.ChecksumIEEE([]byte(r.workPath("."))) % blocks)
	for try := range 2 * blocks {
		first = firstPort + blockSize*((start+try)%blocks)
		name := fmt.Sprint(portsDir, "/", first)
		// Only when every block has an owner is one taken from a run that is down.
		owner, _ := r.home.dir.ReadFile(name+".run", maxFileSize)
		if len(owner) > 0 && string(owner) != r.id && try < blocks && r.home.has(string(owner)) {
			continue
		}
		lock, err := r.home.dir.TryLock(name)
		if errors.Is(err, nofollow.ErrLocked) {
			continue
		} else if err != nil {
			return 0, nil, err
		}
		release = func() { _ = lock.Release() } // The end of the process releases it too.
		if arePortsFree(first) {
			return first, release, cmp.Or(r.dir.WriteCache(portFile, []byte(strconv.Itoa(first))), r.home.dir.WriteCache(name+".run", []byte(r.id)))
		}
		release()
	}
	return 0, nil, fmt.Errorf("no ten ports in a row are free from %d to %d; end some runs, and resume", firstPort, firstPort+blockSize*blocks)
}

// portFile, in a run's directory, has the first port that it last leased.
const portFile = "port"

// leavePorts lets other runs have the block of one that is being removed.
func (r *Run) leavePorts() error {
	first, _ := r.dir.ReadFile(portFile, maxFileSize) // It may have had none.
	name := portsDir + "/" + string(first)
	if owner, _ := r.home.dir.ReadFile(name+".run", maxFileSize); string(owner) != r.id {
		return nil
	}
	return errors.Join(r.home.dir.Remove(name), r.home.dir.Remove(name+".run"))
}

// FreePorts gives the first of ten free ports, to something that is no run.
func FreePorts() (first int) {
	for first = firstPort + blockSize*blocks; first < 1<<15 && !arePortsFree(first); {
		first += blockSize
	}
	return first
}

func arePortsFree(first int) bool {
	for port := first; port < first+blockSize; port++ {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			_ = listener.Close()
		} else if !errors.Is(err, syscall.EADDRNOTAVAIL) { // With no loopback, no port is anyone's.
			return false
		}
	}
	return true
}

const startingLock, servicesSuffix = portsDir + "/starting", ".services"

// BeginServices takes the run's turn at starting services, until done is called, and counts it among those that have
// services up, until ReleaseServices. Done is nil while it is another run's turn.
func (r *Run) BeginServices() (done func(), err error) {
	if err := r.home.dir.MkdirCache(portsDir); err != nil {
		return nil, err
	}
	turn, err := r.home.dir.TryLock(startingLock)
	if err == nil && r.services == nil {
		if r.services, err = r.home.dir.TryLock(portsDir + "/" + r.id + servicesSuffix); err != nil {
			_ = turn.Release()
		}
	}
	if errors.Is(err, nofollow.ErrLocked) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return func() { _ = turn.Release() }, nil
}

// ReleaseServices says that the run has no service up.
func (r *Run) ReleaseServices() {
	if r.services != nil {
		_, _ = r.services.Release(), r.home.dir.Remove(portsDir+"/"+r.id+servicesSuffix) // A file that is not locked counts for nothing.
		r.services = nil
	}
}

// OthersWithServices lists the other runs that have services up.
func (r *Run) OthersWithServices() (ids []string) {
	names, _ := r.home.dir.List(portsDir) // Then none can be waited for.
	for _, name := range names {
		if id, isServices := strings.CutSuffix(name, servicesSuffix); isServices && id != r.id {
			if held, _, _ := r.home.dir.Holder(portsDir + "/" + name); held {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
