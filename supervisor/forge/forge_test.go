package forge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

func TestRemotesAsPeopleWriteThem(t *testing.T) {
	for remote, want := range map[string]string{
		"https://github.com/acme/shop.git":        "github.com/acme/shop false",
		"https://git.example.com:8443/acme/shop/": "git.example.com:8443/acme/shop false",
		"git@work:acme/shop.git":                  "work/acme/shop true",
		"work:acme/shop":                          "work/acme/shop true",
		"ssh://git@gitlab.com:2222/a/b/shop.git":  "gitlab.com/a/b/shop true",
		"/srv/shop.git":                           "/ false",
		"file:///srv/shop.git":                    "/ false",
		`C:\repos\shop.git`:                       "/ false",
	} {
		if repository, overSSH := ParseRemote(remote); fmt.Sprint(repository, overSSH) != want {
			t.Errorf("%s: got %v %v, want %s", remote, repository, overSSH, want)
		}
	}
}

func TestNumbersAndAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"12": "/ 12", "  #12  ": "/ 12", "https://GitHub.com/acme/shop/pull/7/files#r1": "github.com/acme/shop 7", "https://github.com/acme/shop/issues/7?x=1": "github.com/acme/shop 7",
		"0": "", "-3": "", "12a": "", "https://github.com/acme/shop": "", "https://github.com/acme/shop/pull/7x": "",
	} {
		item, err := ParseItem(text)
		if got := fmt.Sprint(item.Repository, " ", item.Number); (err != nil) != (want == "") || (err == nil && got != want) {
			t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestAReplyAnswersOnlyWhatWasRead(t *testing.T) {
	first := Comment{ID: "1", Author: "grace", Body: "Rename it.", Trusted: true}
	find := func(comments ...Comment) Work {
		return FindWork(PullRequest{Threads: []Thread{{ID: "1", Path: "a.go", Comments: comments}}}, CI{}, time.Time{}, nil)
	}
	reply := Comment{ID: "3", Body: Marked("Fixed.", find(first).Feedback[0].Key), Own: true}
	edited, forged, quoted := first, reply, Comment{ID: "4", Author: "grace", Trusted: true}
	edited.Body, forged.Own, quoted.Body = "Delete it.", false, "No.\n> "+strings.ReplaceAll(reply.Body, "\n", "\n> ")
	for name, c := range map[string]struct {
		comments []Comment
		isWork   bool
	}{
		"answered":                          {[]Comment{first, reply}, false},
		"a stranger has added to it":        {[]Comment{first, reply, {ID: "4", Body: "And more."}}, false},
		"edited":                            {[]Comment{edited, reply}, true},
		"added to before the reply got out": {[]Comment{first, {ID: "2", Body: "And this.", Trusted: true}, reply}, true},
		"a stranger claims to have replied": {[]Comment{first, forged}, true},
		"the reply is quoted back":          {[]Comment{first, reply, quoted}, true},
	} {
		if work := find(c.comments...); (work.Feedback != nil) != c.isWork || (work.Answered == 1) == c.isWork {
			t.Errorf("%s: got %+v", name, work)
		}
	}
}

func TestOnlyNewRemarksAndRequestsForChangesAreWork(t *testing.T) {
	began := time.Unix(100, 0)
	remark := func(body string, at int64, blocks bool) Remark {
		return Remark{Comment: Comment{ID: body, Body: body, Trusted: true, At: time.Unix(at, 0)}, Blocks: blocks}
	}
	work := FindWork(PullRequest{Remarks: []Remark{remark("old", 1, false), remark("blocking", 1, true), remark("new", 101, false)}}, CI{}, began, nil)
	if got := fmt.Sprint(work.Feedback); len(work.Feedback) != 2 || strings.Contains(got, "old") {
		t.Errorf("got %s", got)
	}
}

func TestFeedbackFitsATaskAndKeepsEachFailure(t *testing.T) {
	items := []state.Feedback{{Kind: state.Thread, Text: "short"}}
	for range maxFeedback {
		noise := strings.Repeat("a line of a build that goes well\n", 2000)
		items = append(items, state.Feedback{Kind: state.FailedCI, Text: "make test\n" + noise + "--- FAIL: TestIt\n  want 2\n" + noise + strings.Repeat("é", 9000) + "\nexit 2"})
	}
	Fit(items)
	total := 0
	for _, item := range items[1:] {
		if total += len(item.Text); !strings.HasPrefix(item.Text, "make test\n") || !strings.Contains(item.Text, "TestIt\n  want 2") || !strings.HasSuffix(item.Text, "exit 2") {
			t.Fatalf("got %s", item.Text)
		}
	}
	if total > 128<<10 || items[0].Text != "short" {
		t.Errorf("got %d bytes, and %q", total, items[0].Text)
	}
}
