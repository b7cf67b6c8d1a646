//go:build unix && github

package e2e

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/cgi" //nolint:gosec // It serves git to the tests alone.
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// hub is a mock GitHub on loopback. gh and git reach it as their HTTPS proxy, under GitHub's own names, and it forwards nothing.
type hub struct {
	sync.Mutex
	hubData
	// requests has the method and path of each one to the API.
	requests []string
	// before may answer a request in the mock's place. after is called, without the lock, once one has had its effect.
	before func(w http.ResponseWriter, request string) bool
	after  func(request string)
	fail   func(problem any)
}

// listen returns the variables that lead there.
func (h *hub) listen(certificateFile string) (env map[string]string, stop func()) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(24 * time.Hour), IsCA: true, BasicConstraintsValid: true,
		DNSNames: []string{h.Host, "api." + h.Host, "logs.example.com"},
	}
	template.Subject.CommonName = "mock"
	der, _ := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	_ = os.WriteFile(certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
	site := httptest.NewUnstartedServer(h)
	site.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	site.StartTLS()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		inner, err := net.Dial("tcp", site.Listener.Addr().String())
		if err != nil {
			return
		}
		defer inner.Close()
		outer, _, _ := http.NewResponseController(w).Hijack()
		defer outer.Close()
		_, _ = io.WriteString(outer, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(outer, inner) }()
		_, _ = io.Copy(inner, outer)
	}))
	return map[string]string{"HTTPS_PROXY": proxy.URL, "SSL_CERT_FILE": certificateFile, "GIT_SSL_CAINFO": certificateFile, "GH_TELEMETRY": "0"},
		func() { proxy.Close(); site.Close() }
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if problem := recover(); problem != nil {
			h.fail(fmt.Sprint(r.Method, " ", r.URL, ": ", problem))
			w.WriteHeader(http.StatusInternalServerError)
		}
	}()
	if strings.Contains(r.URL.Path, ".git/") {
		h.serveGit(w, r)
		return
	}
	r.URL.Path = strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api"), "/v3")
	request, answer := r.Method+" "+r.URL.Path, httptest.NewRecorder()
	if after := h.answer(answer, r, request); after != nil {
		after(request)
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(answer.Body.Bytes()))
	if r.Method == http.MethodGet && answer.Code == http.StatusOK {
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			answer.Code = http.StatusNotModified
		}
	}
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes())
}

func (h *hub) answer(w http.ResponseWriter, r *http.Request, request string) (after func(string)) {
	h.Lock()
	defer h.Unlock()
	h.requests = append(h.requests, request)
	switch w.Header().Set("Content-Type", "application/json; charset=utf-8"); {
	case r.Host != "logs.example.com" && r.Header.Get("Authorization") != "token "+h.Token:
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case h.before == nil || !h.before(w, request):
		h.routes().ServeHTTP(w, r)
	}
	return h.after
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, toJSON(object{"message": message}))
}

func (h *hub) serveGit(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != h.Token {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	git, _ := exec.LookPath("git")
	(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + h.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + h.Login}}).ServeHTTP(w, r)
}

func (h *hub) routes() http.Handler {
	const repo = "/repos/{owner}/{repo}"
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(http.ResponseWriter, *http.Request) { panic("the mock has no such route") })
	mux.HandleFunc("GET /meta", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"installed_version": "3.19.0"}`)
	})
	mux.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Query     string
			Variables object
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		_, _ = io.WriteString(w, toJSON(execute(h.graphRoot(), request.Query, request.Variables, h.PageSize)))
	})
	// A handler gives nil for what is not there, and a list, under the name of its field, for what is paged.
	route := func(method, path string, status int, handle func(r *http.Request, body string) object) {
		mux.HandleFunc(method+" "+repo+path, func(w http.ResponseWriter, r *http.Request) {
			var input struct{ Body string }
			_ = json.NewDecoder(r.Body).Decode(&input)
			found := handle(r, input.Body)
			if found == nil {
				refuse(w, http.StatusNotFound, "Not Found")
				return
			}
			for name, value := range found {
				if items, isList := value.([]object); isList {
					page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
					if found["total_count"], found[name] = len(items), items[min((page-1)*h.PageSize, len(items)):min(page*h.PageSize, len(items))]; page*h.PageSize < len(items) {
						w.Header().Set("Link", fmt.Sprintf(`<https://api.%s%s?page=%d>; rel="next"`, h.Host, r.URL.Path, page+1))
					}
				}
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, toJSON(restAnswer(method, repo+path, status, found)))
		})
	}
	route("GET", "/collaborators/{username}/permission", 200, func(r *http.Request, _ string) object {
		return object{"permission": map[bool]string{true: "write", false: "read"}[slices.Contains(h.Writers, r.PathValue("username"))]}
	})
	route("PATCH", "/pulls/{pull_number}", 200, func(r *http.Request, body string) object {
		h.pull(r.PathValue("pull_number")).Body = body
		return object{"body": body}
	})
	route("POST", "/issues/{issue_number}/comments", 201, func(r *http.Request, body string) object {
		return h.post(&h.pull(r.PathValue("issue_number")).Comments, body)
	})
	route("POST", "/pulls/{pull_number}/comments/{comment_id}/replies", 201, func(r *http.Request, body string) object {
		for _, thread := range h.pull(r.PathValue("pull_number")).Threads {
			if fmt.Sprint(thread.Comments[0].ID) == r.PathValue("comment_id") {
				return h.post(&thread.Comments, body)
			}
		}
		return nil
	})
	route("GET", "/actions/runs", 200, h.listRuns)
	route("GET", "/actions/runs/{run_id}/jobs", 200, h.listJobs)
	route("GET", "/commits/{ref}/check-runs", 200, func(*http.Request, string) object { return object{"check_runs": []object{}} })
	route("GET", "/commits/{ref}/status", 200, func(*http.Request, string) object {
		statuses := []object{}
		for name, state := range h.Statuses {
			statuses = append(statuses, object{"context": name, "state": state})
		}
		return object{"statuses": statuses}
	})
	mux.HandleFunc("GET "+repo+"/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://logs.example.com/log/"+r.PathValue("id"), http.StatusFound)
	})
	mux.HandleFunc("GET /log/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		for _, run := range h.Runs {
			for _, job := range run.Jobs {
				if fmt.Sprint(job.ID) == r.PathValue("id") {
					_, _ = io.WriteString(w, job.Log)
				}
			}
		}
	})
	return mux
}

func (h *hub) post(to *[]*hubComment, body string) object {
	comment := h.comment(h.Login, body)
	*to = append(*to, comment)
	return object{"id": comment.ID, "body": body, "html_url": h.commentNodes(comment)[0]["url"]}
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (h *hub) listRuns(r *http.Request, _ string) object {
	runs := []object{}
	for _, run := range slices.Backward(h.Runs) {
		if run.Commit == r.FormValue("head_sha") {
			runs = append(runs, object{
				"id": run.ID, "workflow_id": run.Workflow, "name": fmt.Sprint("CI ", run.Workflow), "head_sha": run.Commit,
				"status": cmp.Or(run.Status, "completed"), "conclusion": orNull(run.Conclusion),
			})
		}
	}
	return object{"workflow_runs": runs}
}

func (h *hub) listJobs(r *http.Request, _ string) object {
	jobs := []object{}
	for _, run := range h.Runs {
		for _, job := range run.Jobs {
			if fmt.Sprint(run.ID) == r.PathValue("run_id") {
				jobs = append(jobs, object{
					"id": job.ID, "name": job.Name, "status": "completed", "conclusion": job.Conclusion,
					"steps": []object{{"name": "Run the tests", "number": 1, "status": "completed", "conclusion": orNull(job.Step)}},
				})
			}
		}
	}
	return object{"jobs": jobs}
}

// By hand, "e2e.test _github FILE" serves the hubData in a JSON file, which may be edited meanwhile, and prints the variables that lead there.
func init() {
	props["_github"] = func(args []string) error {
		var read []byte
		h := &hub{fail: func(problem any) { fmt.Fprintln(os.Stderr, problem) }}
		load := func(http.ResponseWriter, string) bool {
			read, _ = os.ReadFile(args[0])
			h.Issues, h.Pulls, h.Runs, h.Statuses = nil, nil, nil, nil
			if err := json.Unmarshal(read, &h.hubData); err != nil {
				panic(err)
			}
			return false
		}
		load(nil, "")
		h.before, h.after = load, func(request string) {
			h.Lock()
			defer h.Unlock()
			var was hubData
			if _ = json.Unmarshal(read, &was); !strings.HasPrefix(request, "GET") && toJSON(was) != toJSON(h.hubData) {
				data, _ := json.MarshalIndent(h.hubData, "", " ")
				_ = os.WriteFile(args[0], data, 0o600)
			}
		}
		env, _ := h.listen(args[0] + ".pem")
		for name, value := range env {
			fmt.Printf("export %s=%s\n", name, value)
		}
		select {}
	}
}
