package dashboard

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; font-src 'self'; " +
		"connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Referrer-Policy":              "no-referrer",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
}

// guard wraps the whole router, so that a new route cannot forget it.
func (s *server) guard(next http.Handler) http.Handler {
	token := sha256.Sum256([]byte(s.Token))
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		if !s.answersTo(r) {
			return problemf(http.StatusForbidden, "this server does not answer to the name %q; add it to allowed_hosts under [serve]", r.Host)
		}
		for _, origin := range r.Header.Values("Origin") {
			if !s.ownOrigin(origin, r) {
				return problemf(http.StatusForbidden, "requests from %q are refused; behind a proxy, add its name to allowed_hosts under [serve]", origin)
			}
		}
		if strings.HasPrefix(r.URL.Path, "/api") {
			scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			if sum := sha256.Sum256([]byte(given)); subtle.ConstantTimeCompare(sum[:], token[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
				w.Header().Set("WWW-Authenticate", "Bearer")
				return problemf(http.StatusUnauthorized, "the token is missing or wrong; send it as: Authorization: Bearer TOKEN")
			}
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// answersTo refuses a name that a hostile page has pointed at this machine.
// The port is not compared, as a tunnel changes it.
func (s *server) answersTo(r *http.Request) bool {
	host := url.URL{Host: r.Host}
	name := strings.ToLower(host.Hostname())
	if ip, err := netip.ParseAddr(name); err == nil {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if ip.IsLoopback() || (local != nil && local.AddrPort().Addr().Unmap() == ip) {
			return true
		}
	}
	certified := s.Certificate != nil && s.Certificate.Leaf.VerifyHostname(name) == nil
	return name == "localhost" || s.allowed(&host) || certified
}

func (s *server) allowed(u *url.URL) bool {
	return slices.ContainsFunc(s.Hosts, func(host string) bool {
		return strings.EqualFold(host, u.Host) || strings.EqualFold(host, u.Hostname())
	})
}

func (s *server) ownOrigin(origin string, r *http.Request) bool {
	u, err := url.Parse(origin)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return false
	}
	same := strings.EqualFold(u.Host, r.Host)
	if s.BehindProxy {
		// A proxy ends TLS, and may rewrite Host.
		return same || s.allowed(u)
	}
	return same && (u.Scheme == "https") == (r.TLS != nil)
}
