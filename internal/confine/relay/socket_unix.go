//go:build unix

package relay

import (
	"net"
	"path/filepath"
)

// maxAddress is the shortest limit on a socket's path among the systems.
const maxAddress = 100

func listen(path string) (net.Listener, error) {
	listener, err := throughShortPath(path, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

func dial(path string) (hookConn, error) {
	return throughShortPath(path, func(address string) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: address, Net: "unix"})
	})
}

// throughShortPath reaches a socket whose path is too long for an address by a
// passing link to its directory.
func throughShortPath[T any](path string, use func(address string) (T, error)) (result T, err error) {
	if len(path) <= maxAddress {
		return use(path)
	}
	alias, release, err := shortAlias(filepath.Dir(path))
	if err != nil {
		return result, err
	}
	defer release()
	return use(filepath.Join(alias, filepath.Base(path)))
}
