//go:build unix

package process

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/text/mask"
)

func TestBothStreamsAreMaskedAndDeliveredWhole(t *testing.T) {
	// Each stream ends in what could be the start of the secret, which the mask holds back.
	job := Job{
		Command: `printf "$KEY $(cat) hunt"; printf " $KEY hunt" >&2; exit 3`, Stdin: "input", Mask: mask.New([]string{"hunter2hunter2"}),
		Env: map[string]string{"PATH": "/usr/bin:/bin", "KEY": "overridden"}, ExtraEnv: map[string]string{"KEY": "hunter2hunter2"},
	}
	var merged, stdout, stderr strings.Builder
	apart := job
	job.Stdout, apart.Stdout, apart.Stderr = &merged, &stdout, &stderr
	for _, job := range []Job{job, apart} {
		if result, err := job.Run(); err != nil || result.Code != 3 {
			t.Errorf("got %+v, %v", result, err)
		}
	}
	if stdout.String() != "hu...r2 input hunt" || stderr.String() != " hu...r2 hunt" || merged.String() != stdout.String()+stderr.String() {
		t.Errorf("got %q and %q apart, and %q merged", stdout.String(), stderr.String(), merged.String())
	}
}

func TestTheKeeperStaysOutsideTheSandbox(t *testing.T) {
	var out strings.Builder
	result, err := Job{
		Argv: []string{"server"}, Keeper: []string{"/bin/sh", "-c", `echo "$@"`, "keeper"}, Marker: "PROCESS_TEST=1", Stdout: &out,
		Sandbox: Sandbox{Wrap: func(argv []string) []string { return append([]string{"launcher"}, argv...) }},
	}.Run()
	if err != nil || out.String() != "PROCESS_TEST=1 launcher server\n" {
		t.Errorf("got %q, %+v, %v", out.String(), result, err)
	}
}
