//go:build !linux

package sandbox

import (
	"errors"
	"runtime"
)

var errNoLandlock = errors.New("the sandbox needs Linux, and this is " + runtime.GOOS)

func probe() Support { return Support{Why: errNoLandlock.Error()} }

func confine(rules) error { return errNoLandlock }

func execProgram(string, []string) error { return errNoLandlock }

func probeView(string) ViewSupport { return ViewSupport{Why: errNoLandlock.Error()} }
