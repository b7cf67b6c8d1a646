//go:build realcli && linux

package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli/modelserver"
)

// internet is a proxy that answers for every host itself: with new tokens where a login is refreshed, and otherwise as the model server.
type internet struct {
	mu sync.Mutex
	// spent is the refresh tokens that have been used, and signed the credentials of the requests for a model.
	spent, signed []string
}

const accountClaims = `"https://api.openai.com/auth":{"chatgpt_account_id":"a","chatgpt_plan_type":"plus"}`

func accessToken(expires time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d,%s}`, expires.Unix(), accountClaims)) + ".c2ln"
}

var freshToken = accessToken(time.Now().Add(240 * time.Hour))

func (r *rig) behindProxy(model *modelserver.Server) *internet {
	n := &internet{}
	site := httptest.NewUnstartedServer(n.handler(r.t, model))
	site.TLS = r.trustEveryName()
	site.StartTLS()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", site.Listener.Addr().String())
		must(r.t, err)
		near, _, err := http.NewResponseController(w).Hijack()
		must(r.t, err)
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		_, _ = io.Copy(near, far)
	}))
	r.t.Cleanup(func() { proxy.Close(); site.Close() })
	r.env["HTTPS_PROXY"] = proxy.URL
	return n
}

// trustEveryName makes an authority that the rig's programs trust, and that signs for whatever host is asked for.
func (r *rig) trustEveryName() *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(r.t, err)
	valid := x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	authority := valid
	authority.Subject, authority.IsCA, authority.BasicConstraintsValid, authority.KeyUsage = pkix.Name{CommonName: "Test"}, true, true, x509.KeyUsageCertSign
	signed, err := x509.CreateCertificate(rand.Reader, &authority, &authority, &key.PublicKey, key)
	must(r.t, err)
	file := r.inHome("certificates/test.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})))
	r.env["SSL_CERT_FILE"], r.env["NODE_EXTRA_CA_CERTS"] = file, file
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := valid
		leaf.Subject, leaf.DNSNames = pkix.Name{CommonName: hello.ServerName}, []string{hello.ServerName}
		signed, err := x509.CreateCertificate(rand.Reader, &leaf, &authority, &key.PublicKey, key)
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
	}}
}

func (n *internet) handler(t testing.TB, model *modelserver.Server) http.HandlerFunc {
	target, err := url.Parse(model.URL)
	must(t, err)
	toModel := httputil.NewSingleHostReverseProxy(target)
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		w.Header().Set("Content-Type", "application/json")
		note := func(list *[]string, value string) {
			n.mu.Lock()
			defer n.mu.Unlock()
			*list = append(*list, value)
		}
		switch path := r.URL.Path; {
		case strings.HasSuffix(path, "/token"):
			note(&n.spent, regexp.MustCompile(`first|rotated`).FindString(string(body)))
			fmt.Fprintf(w, `{"access_token":%q,"id_token":%[1]q,"refresh_token":"rotated","expires_in":864000,"scope":"user:inference user:profile"}`, freshToken)
		case strings.HasSuffix(path, "/accounts/check"):
			fmt.Fprint(w, `{"accounts":[{"id":"a","workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`)
		case strings.HasSuffix(path, "/tokeninfo"):
			fmt.Fprint(w, `{"expires_in":864000,"scope":"all"}`)
		case strings.HasSuffix(path, ":loadCodeAssist"):
			fmt.Fprint(w, `{"currentTier":{"id":"standard-tier"},"cloudaicompanionProject":"p"}`)
		case strings.HasSuffix(path, "enerateContent") && strings.Contains(path, "v1internal"):
			note(&n.signed, r.Header.Get("Authorization"))
			asCodeAssist(w, r, body, model)
		case r.Method == http.MethodPost && bytes.Contains(body, []byte("Role: ")), r.Header.Get("Upgrade") != "":
			note(&n.signed, r.Header.Get("Authorization"))
			w.Header().Del("Content-Type")
			toModel.ServeHTTP(w, r)
		default:
			t.Log("not scripted:", r.Method, r.Host, path)
			http.NotFound(w, r)
		}
	}
}

// asCodeAssist serves the API behind a Google login, which wraps each request and reply of the public one.
func asCodeAssist(w http.ResponseWriter, r *http.Request, body []byte, model *modelserver.Server) {
	var wrapped struct {
		Model   string
		Request json.RawMessage
	}
	_ = json.Unmarshal(body, &wrapped)
	_, verb, _ := strings.Cut(r.URL.RequestURI(), ":")
	reply, err := http.Post(model.URL+"/v1beta/models/"+wrapped.Model+":"+verb, "application/json", bytes.NewReader(wrapped.Request))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer reply.Body.Close()
	events, _ := io.ReadAll(reply.Body)
	_, _ = w.Write(regexp.MustCompile(`(?m)^(data: )?(\{.*\})`).ReplaceAll(events, []byte(`$1{"response":$2}`)))
}

func TestRealAStoredLoginIsRefreshedOnALimitedNetwork(t *testing.T) {
	stale := accessToken(time.Now().Add(-time.Hour))
	for agent, c := range map[string]struct{ model, file, login string }{
		"claude": {"claude-sonnet-5-6", ".claude/.credentials.json",
			`{"claudeAiOauth":{"accessToken":"STALE","refreshToken":"first","expiresAt":1,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`},
		"codex": {"gpt-5.5", ".codex/auth.json",
			`{"auth_mode":"chatgpt","tokens":{"id_token":"STALE","access_token":"STALE","refresh_token":"first","account_id":"a"},"last_refresh":"2020-01-01T00:00:00Z"}`},
		"opencode": {"openai/gpt-5.5", ".local/share/opencode/auth.json", `{"openai":{"type":"oauth","access":"STALE","refresh":"first","expires":1,"accountId":"a"}}`},
		"gemini":   {"gemini-2.5-pro", ".gemini/oauth_creds.json", `{"access_token":"STALE","refresh_token":"first","expiry_date":1,"token_type":"Bearer"}`},
		// It has no login, only a stored key.
		"dsh": {"deepseek-v4-pro", ".dsh/.credentials.yaml", "DEEPSEEK_API_KEY: " + freshToken + "\n"},
	} {
		t.Run(agent, func(t *testing.T) {
			r := newRealRig(t)
			stored := r.inHome(c.file, strings.ReplaceAll(c.login, "STALE", stale))
			must(t, os.Chmod(stored, 0o600))
			n := r.behindProxy(r.serve(nil, inspects))
			r.set("agents."+agent+".model", c.model)
			// The model server cannot read zstd.
			r.set("agents.codex.argv", []string{"codex", "-c", "features.enable_request_compression=false"})
			r.set("sandbox.network", []string{})
			r.set("retry.max_attempts", 0)
			before := len(r.files(r.home))
			r.run(exitOK, "--agent", agent, "--check", doneCheck, "--max-rounds", "1")
			r.requireRealRound(1)
			equal(t, "the credentials of the requests", toJSON(slices.Compact(n.signed)), toJSON([]string{"Bearer " + freshToken}))
			equal(t, "files in the home", len(r.files(r.home)), before)
			switch agent {
			case "dsh":
			case "gemini": // Google's refresh tokens can be used again.
				contains(t, toJSON(n.spent), "first")
			default:
				equal(t, "the refresh tokens that were spent", toJSON(n.spent), `["first"]`)
				contains(t, r.read(stored), "rotated")
			}
		})
	}
}
