package nofollow

import (
	"errors"
	"os"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/windows"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestAJunctionIsALink(t *testing.T) {
	ostest.SkipOnWine(t, "has no reparse points")
	d := newRoot(t)
	must(t, d.MkdirAll("real"))
	must(t, d.WriteFile("real/file", []byte("kept")))
	for _, name := range []string{"removed", "replaced"} {
		must(t, exec.Command("cmd", "/c", "mklink", "/J", d.join(name), d.join("real")).Run())
	}
	for op, call := range openers {
		if err := call(d, "removed/file"); !errors.Is(err, ErrUnsafe) || !errors.Is(call(d, "removed"), ErrUnsafe) {
			t.Errorf("%s = %v", op, err)
		}
	}
	must(t, d.RemoveAll("removed"))
	must(t, d.WriteFile("replaced", nil))
	wantNames(t, d, "real", "replaced")
	wantContent(t, d.join("real/file"), "kept")
}

func TestReplacingWaitsForAReaderButNotForEver(t *testing.T) {
	d := newRoot(t)
	must(t, d.WriteFile("f", []byte("old")))
	synctest.Test(t, func(t *testing.T) {
		reader, err := os.Open(d.join("f")) // Like most programs, it does not share the right to delete.
		must(t, err)
		if d.WriteFile("f", []byte("lost")) == nil {
			t.Error("an open file was replaced")
		}
		wantContent(t, d.join("f"), "old")
		time.AfterFunc(time.Second, func() { reader.Close() })
		must(t, d.WriteFile("f", []byte("new")))
	})
	wantContent(t, d.join("f"), "new")
	wantNames(t, d, "f")
}

func TestAListThatAdmitsEveryoneIsReplaced(t *testing.T) {
	d := newRoot(t)
	open, err := windows.SecurityDescriptorFromString("D:(A;OICI;FA;;;WD)")
	must(t, err)
	list, _, err := open.DACL()
	must(t, err)
	must(t, windows.SetNamedSecurityInfo(d.Path(), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil))
	if d.IsPrivate() {
		t.Error("an open directory counts as private")
	}
	if must(t, d.MakePrivate()); !d.IsPrivate() {
		t.Error("the directory stayed open")
	}
}
