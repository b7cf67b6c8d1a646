// Package egress limits where a run's processes can connect. They share a network namespace that has nothing but
// loopback, and in it a proxy of the run's, which passes on only what is bound for an allowed host.
package egress

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// Network is one such namespace. It lasts until Close.
type Network struct {
	Allowed Hosts

	refused func(host string)
	// enter is the command line that starts a program in the namespace, and namespaces is what keeps that alive.
	enter      []string
	namespaces []*os.File
	listeners  []net.Listener
	server     *http.Server
}

// Open makes a Network. Refused is told of each request for another host, from any goroutine.
func Open(allowed Hosts, refused func(host string)) (*Network, error) {
	n, forwarded := &Network{Allowed: allowed, refused: refused}, allowed.onLoopback()
	if err := n.make(slices.Sorted(maps.Keys(forwarded))); err != nil {
		n.Close()
		return nil, fmt.Errorf("[sandbox] network cannot be enforced here, as %w; remove that setting, or run vigil doctor", err)
	}
	n.server = &http.Server{Handler: n.proxy(), ReadHeaderTimeout: time.Minute}
	go func() { _ = n.server.Serve(n.listeners[0]) }() // It ends when the Network is closed.
	for _, listener := range n.listeners[1:] {
		go forward(listener, forwarded[listener.Addr().(*net.TCPAddr).Port])
	}
	return n, nil
}

// Close ends the proxy. The namespace goes with its last process.
func (n *Network) Close() {
	if n == nil {
		return
	}
	if n.server != nil {
		_ = n.server.Close()
	}
	for _, listener := range n.listeners {
		_ = listener.Close()
	}
	for _, file := range n.namespaces {
		_ = file.Close()
	}
}

// Variables lead programs to the proxy.
func (n *Network) Variables() map[string]string {
	const local = "localhost,127.0.0.1,::1"
	url := "http://" + n.listeners[0].Addr().String()
	variables := map[string]string{"NODE_USE_ENV_PROXY": "1"}
	for name, value := range map[string]string{"HTTP_PROXY": url, "HTTPS_PROXY": url, "ALL_PROXY": url, "NO_PROXY": local} {
		variables[name], variables[strings.ToLower(name)] = value, value
	}
	return variables
}

// forward joins each connection to a port of the run's loopback with the same port of the machine's.
func forward(listener net.Listener, address string) {
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			if outside, err := net.Dial("tcp", address); err == nil {
				join(inside, inside, outside)
			}
		}()
	}
}

// join copies both ways until the far side is done. From is what the near side sends.
func join(near net.Conn, from io.Reader, far net.Conn) {
	defer far.Close()
	go func() {
		_, _ = io.Copy(far, from) // Either side may break off.
		if half, ok := far.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(near, far)
}
