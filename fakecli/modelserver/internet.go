package modelserver

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vigil/vigil/internal/text/match"
)

// Internet is a proxy on loopback that answers for every host itself: as a token service where a login is renewed, and otherwise as the Server.
type Internet struct {
	// Proxy is its URL, and Authority the certificate, in PEM, that programs must trust.
	Proxy     string
	Authority []byte
	Tokens    TokenService
	// Offline makes it refuse every connection.
	Offline atomic.Bool

	model       *Server
	site, proxy *httptest.Server
	mu          sync.Mutex
	signed      []string
}

// NewInternet starts one. Like New, it panics if it cannot.
func NewInternet(model *Server) *Internet {
	n := &Internet{model: model}
	n.site = httptest.NewUnstartedServer(http.HandlerFunc(n.serve))
	n.site.TLS, n.Authority = trustEveryName()
	n.site.StartTLS()
	n.proxy = httptest.NewServer(http.HandlerFunc(n.tunnel))
	n.Proxy = n.proxy.URL
	return n
}

// Close stops it.
func (n *Internet) Close() {
	n.proxy.Close()
	n.site.CloseClientConnections()
	n.site.Close()
}

// Signed lists, for each request for a model, its host and its credential.
func (n *Internet) Signed() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.signed)
}

func (n *Internet) tunnel(w http.ResponseWriter, _ *http.Request) {
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if n.Offline.Load() {
		return
	}
	far, err := net.Dial("tcp", n.site.Listener.Addr().String()) //nolint:noctx // It is this process's own.
	if err != nil {
		return
	}
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, near); far.Close() }()
	_, _ = io.Copy(near, far)
}

// trustEveryName makes an authority that signs for whatever host is asked for.
func trustEveryName() (*tls.Config, []byte) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	valid := x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	authority := valid
	authority.Subject, authority.IsCA, authority.BasicConstraintsValid, authority.KeyUsage = pkix.Name{CommonName: "Test"}, true, true, x509.KeyUsageCertSign
	var signed []byte
	if err == nil {
		signed, err = x509.CreateCertificate(rand.Reader, &authority, &authority, &key.PublicKey, key)
	}
	if err != nil {
		panic(err)
	}
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := valid
		leaf.Subject, leaf.DNSNames = pkix.Name{CommonName: hello.ServerName}, []string{hello.ServerName}
		signed, err := x509.CreateCertificate(rand.Reader, &leaf, &authority, &key.PublicKey, key)
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
	}}, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
}

// cloudModel is where Bedrock and Vertex take what is otherwise a request for Messages. Bedrock's own kind of stream is not served, so a CLI asks again without one.
var cloudModel = match.Regexp(`/(invoke|[^/]+:(streamR|r)awPredict)$`)

func (n *Internet) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	path := r.URL.Path
	if bytes.Contains(body, []byte("Role: ")) || r.Header.Get("Upgrade") != "" {
		n.mu.Lock()
		n.signed = append(n.signed, r.Host+" "+r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"))
		n.mu.Unlock()
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.HasSuffix(path, "/token"):
		n.Tokens.serve(w, r, body)
	case strings.HasSuffix(r.Header.Get("Authorization"), ExpiredToken):
		http.Error(w, `{"type":"error","error":{"type":"authentication_error","message":"The token has expired."}}`, http.StatusUnauthorized)
	case strings.HasSuffix(path, "/federation/credentials"):
		fmt.Fprintf(w, `{"roleCredentials":{"accessKeyId":"FROMSSO","secretAccessKey":"s","sessionToken":"t","expiration":%d}}`, time.Now().Add(time.Hour).UnixMilli())
	case strings.HasSuffix(path, "/accounts/check"):
		fmt.Fprint(w, `{"accounts":[{"id":"a","workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`)
	case strings.HasSuffix(path, "/tokeninfo"):
		fmt.Fprint(w, `{"expires_in":864000,"scope":"all"}`)
	case strings.HasSuffix(path, ":loadCodeAssist"):
		fmt.Fprint(w, `{"currentTier":{"id":"standard-tier"},"cloudaicompanionProject":"p"}`)
	case strings.HasSuffix(path, "enerateContent") && strings.Contains(path, "v1internal"):
		n.asCodeAssist(w, r, body)
	case cloudModel().MatchString(path):
		r.URL.Path = "/v1/messages"
		fallthrough
	default:
		n.model.serve(w, r)
	}
}

var wholeEvent = match.Regexp(`(?m)^(data: )?(\{.*\})`)

// asCodeAssist serves the API behind a Google login, which wraps each request and reply of the public one.
func (n *Internet) asCodeAssist(w http.ResponseWriter, r *http.Request, body []byte) {
	var wrapped struct {
		Model   string
		Request json.RawMessage
	}
	_ = json.Unmarshal(body, &wrapped) // The server refuses what is left of it.
	_, verb, _ := strings.Cut(r.URL.RequestURI(), ":")
	reply := httptest.NewRecorder()
	n.model.serve(reply, httptest.NewRequestWithContext(r.Context(), http.MethodPost, "/v1beta/models/"+wrapped.Model+":"+verb, bytes.NewReader(wrapped.Request)))
	_, _ = w.Write(wholeEvent().ReplaceAll(reply.Body.Bytes(), []byte(`$1{"response":$2}`)))
}
