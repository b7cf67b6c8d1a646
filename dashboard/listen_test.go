package dashboard

import (
	"crypto/x509"
	"net"
	"testing"
)

func TestTheLinkNamesWhatTheCertificateDoes(t *testing.T) {
	lan := []net.IP{net.IPv6loopback, net.ParseIP("192.0.2.7")}
	for want, leaf := range map[string]*x509.Certificate{
		"vigil.test": {DNSNames: []string{"localhost", "*.vigil.test", "vigil.test"}, IPAddresses: lan},
		"192.0.2.7":  {DNSNames: []string{"localhost"}, IPAddresses: lan},
		"localhost":  {DNSNames: []string{"*.vigil.test"}},
	} {
		if got := certifiedHost(leaf); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
