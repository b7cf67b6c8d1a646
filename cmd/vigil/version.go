package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// released is set by scripts/release.sh.
var released string

func version() string {
	var built string
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(released, built, "(devel)")
}

func versionCommand(a *app, _ *pflag.FlagSet) func([]string) error {
	return func([]string) error {
		a.out.Say(view.Plain, "vigil %s, run format %d, %s %s/%s", version(), runtree.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return nil
	}
}
