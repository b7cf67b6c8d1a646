package dashboard

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/supervisor/operator"
)

// TokenVariable holds the token, if it is set. Otherwise vigil makes one, and keeps it in the state directory.
const TokenVariable = "VIGIL_TOKEN"

const minTokenLength = 16

// Site is a dashboard that has its address and its token, and answers once Serve is called.
type Site struct {
	Options
	URL string
	// TokenPlace says where the token is, without giving it.
	TokenPlace string
	listener   net.Listener
}

// Listen takes a site's address, certificate and token. It fills in what the settings say of the options.
func Listen(serve config.Serve, options Options) (*Site, error) {
	s := &Site{Options: options, TokenPlace: TokenVariable}
	s.Roots, s.Hosts, s.BehindProxy = serve.WorkspaceRoots, serve.AllowedHosts, serve.BehindProxy
	if public, err := url.Parse(serve.PublicURL); err == nil && public.Hostname() != "" {
		s.Hosts = append(s.Hosts, strings.ToLower(public.Hostname()))
	}
	if s.Token == "" {
		var err error
		if s.Token, err = s.Home.Token(context.Background()); err != nil {
			return nil, err
		}
		s.TokenPlace = s.Home.TokenPath()
	}
	if strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, invalidf("the token in %s cannot be sent in a header; use printable ASCII with no spaces", s.TokenPlace)
	}
	if len(s.Token) < minTokenLength {
		return nil, invalidf("the token in %s could be guessed, by an agent too; use at least %d characters, or remove it and vigil makes one", s.TokenPlace, minTokenLength)
	}
	if serve.TLSCert != "" || serve.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(serve.TLSCert, serve.TLSKey)
		if err != nil {
			return nil, invalidf("cannot use the TLS certificate: %w; give both --tls-cert and --tls-key, as PEM files", err)
		}
		s.Certificate = &certificate
	}
	return s, s.listen(serve.Listen)
}

// Close gives up the address of a site that may never have served.
func (s *Site) Close() { _ = s.listener.Close() }

func invalidf(format string, args ...any) error {
	return operator.InvalidError{Err: fmt.Errorf(format, args...)}
}

func (s *Site) listen(address string) error {
	host, _, err := net.SplitHostPort(address)
	var resolved *net.TCPAddr
	if err == nil {
		resolved, err = net.ResolveTCPAddr("tcp", address)
	}
	if err != nil {
		return invalidf("%w; give --listen an address such as %s", err, config.DefaultListen)
	}
	if !resolved.IP.IsLoopback() && s.Certificate == nil && !s.BehindProxy {
		return invalidf("%s is beyond loopback, where plain HTTP would give the token away; add --tls-cert and --tls-key, or --behind-proxy", address)
	}
	if s.listener, err = net.ListenTCP("tcp", resolved); err != nil {
		return invalidf("%w; choose another address with --listen, where port 0 picks a free one", err)
	}
	if host == "" || resolved.IP.IsUnspecified() {
		host = "localhost"
		if s.Certificate != nil {
			host = certifiedHost(s.Certificate.Leaf)
		}
	}
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	link := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if s.Certificate != nil {
		link.Scheme = "https"
	}
	s.URL, s.Hosts = link.String(), append(s.Hosts, host)
	return nil
}

// certifiedHost is a name that another machine can use, if the certificate has one.
func certifiedHost(leaf *x509.Certificate) string {
	for _, name := range leaf.DNSNames {
		if name != "localhost" && !strings.HasPrefix(name, "*") {
			return name
		}
	}
	for _, ip := range leaf.IPAddresses {
		if !ip.IsLoopback() {
			return ip.String()
		}
	}
	return "localhost"
}
