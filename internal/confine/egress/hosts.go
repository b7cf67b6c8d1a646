package egress

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	psnet "github.com/shirou/gopsutil/v4/net"

	"github.com/vigil/vigil/internal/text/match"
)

// Hosts lists names or addresses, each for any port or with one. A name may start with "*." for all below it.
type Hosts []string

var hostName = match.Regexp(`^(\*\.)?[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?$`)

func split(entry string) (host, port string) {
	if host, port, err := net.SplitHostPort(entry); err == nil {
		return strings.ToLower(strings.TrimSuffix(host, ".")), port
	}
	return strings.ToLower(strings.Trim(entry, "[].")), ""
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Validate says what is wrong with an entry.
func Validate(entry string) error {
	host, port := split(entry)
	_, badPort := strconv.ParseUint(cmp.Or(port, "1"), 10, 16)
	switch {
	case badPort != nil || strings.HasPrefix(entry, ".") || (!hostName().MatchString(host) && net.ParseIP(host) == nil):
		return fmt.Errorf(`%q is not a host; write it as "example.com", "*.example.com" or "example.com:8443", with no scheme or path`, entry)
	case isLoopback(host) && port == "":
		return fmt.Errorf(`the run has a loopback of its own, so name the port that it needs of yours, as in "%s"`, net.JoinHostPort(host, "5432"))
	}
	return nil
}

// HostOf gives the entry that allows a URL, or "" for what is none.
func HostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return ""
	}
	return withPort(parsed)
}

func withPort(address *url.URL) string {
	usual := "443"
	if address.Scheme == "http" {
		usual = "80"
	}
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), usual))
}

func (h Hosts) allows(address string) bool {
	host, port := split(address)
	return slices.ContainsFunc(h, func(entry string) bool {
		allowed, onlyPort := split(entry)
		below, isPattern := strings.CutPrefix(allowed, "*")
		return (host == allowed || (isPattern && strings.HasSuffix(host, below))) && (onlyPort == "" || onlyPort == port)
	})
}

// onLoopback maps each allowed port of the machine's loopback to its address.
func (h Hosts) onLoopback() map[int]string {
	found := map[int]string{}
	for _, entry := range h {
		host, port := split(entry)
		if number, err := strconv.Atoi(port); err == nil && isLoopback(host) {
			found[number] = entry
		}
	}
	return found
}

// ClosedPorts gives an entry for each port on which the machine listens at its loopback, and that is not allowed.
func (h Hosts) ClosedPorts() (entries []string) {
	sockets, _ := psnet.ConnectionsWithoutUids("tcp") // They only make for hints.
	allowed := h.onLoopback()
	for _, socket := range sockets {
		address, port := net.ParseIP(socket.Laddr.IP), int(socket.Laddr.Port)
		if socket.Status == "LISTEN" && (address.IsLoopback() || address.IsUnspecified()) && allowed[port] == "" {
			entries = append(entries, fmt.Sprint("localhost:", port))
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}
