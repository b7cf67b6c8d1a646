//go:build unix

package dashboard

import (
	"net/http"
	"testing"
)

func TestOnlyARunAtRestIsArchivedOrRemoved(t *testing.T) {
	s := newSite(t).serve()
	s.newRun("done", proven...)
	s.newRun("asks", question)
	s.post("runs/asks/archive", "{}").is(http.StatusConflict)
	s.post("runs/done/archive", "{}").is(http.StatusOK, `"group":"archived"`, `"proven":true`)
	s.post("runs/done/archive", `{"undo": true}`).is(http.StatusOK, `"group":"finished"`)
	s.post("runs/done/publish", `{"dry_run": true}`).is(http.StatusBadRequest, "no branch")

	s.do(http.MethodDelete, "runs/done", "{}", "Authorization: ").is(http.StatusUnauthorized)
	s.do(http.MethodDelete, "runs/done", "{}", "Origin: https://elsewhere.example").is(http.StatusForbidden)
	s.do(http.MethodDelete, "runs/don", "{}").is(http.StatusNotFound)
	s.do(http.MethodDelete, "runs/done?dry_run=true&force=true", "{}").is(http.StatusOK)
	s.get("runs/done").is(http.StatusOK)
	s.do(http.MethodDelete, "runs/done?force=true", "{}").is(http.StatusOK)
	s.get("runs/done").is(http.StatusNotFound)
}
