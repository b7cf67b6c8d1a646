package config

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

const servePrefix = "serve."

// DefaultListen is where a server listens unless it is told otherwise.
const DefaultListen = "127.0.0.1:7420"

// Serve is a server's settings. Paths are absolute.
type Serve struct {
	Listen          string
	WorkspaceRoots  []string
	TLSCert, TLSKey string
	BehindProxy     bool
	AllowedHosts    []string
	PublicURL       string
	Store           string
	MaxParallel     int
}

// LoadServe reads the [serve] table and its flags alone. It needs no agent, registry or workspace.
func LoadServe(in Input) (Serve, error) {
	in.Workspace = ""
	d := newDraft(in, defaults())
	d.only = servePrefix
	err := d.applyFiles()
	if err == nil {
		err = d.apply(&layer{}, in.Overrides.entries)
	}
	return d.Serve, err
}

func setRoots(d *draft, e entry) error {
	roots, err := listOf(d.path)(e.value)
	d.Serve.WorkspaceRoots = unique(roots)
	return err
}

func setHosts(d *draft, e entry) error {
	hosts, err := listOf(hostName)(e.value)
	d.Serve.AllowedHosts = unique(hosts)
	return err
}

func setPublicURL(d *draft, e entry) error {
	address, err := baseURL(e.value)
	if strings.ContainsAny(address, "?#|<> ") {
		return errors.New(`goes into notifications, so give only the dashboard's address, like "https://vigil.example.com"`)
	}
	d.Serve.PublicURL, d.Settings.Notify.PublicURL = address, address
	return err
}

func optionalPath(place func(*draft) *string) reader {
	return custom[string](mayNot, func(d *draft, e entry) (err error) {
		if e.value != "" {
			*place(d), err = d.path(e.value)
		}
		return err
	})
}

func listenAddress(v any) (string, error) {
	address, err := word(v)
	if err != nil || address == "" {
		return DefaultListen, err
	}
	_, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); errors.Join(err, badPort) != nil {
		return "", fmt.Errorf(`%s is not an address; write it like "127.0.0.1:8080"`, quote(address))
	}
	return address, nil
}

func hostName(v any) (string, error) {
	host, err := word(v)
	if err == nil && (host == "" || strings.ContainsAny(host, "/@* ")) {
		return "", fmt.Errorf(`%s is not a host's name; write it like "vigil.example.com"`, quote(host))
	}
	return strings.ToLower(host), err
}
