//go:build unix && !linux

package e2e

import "os/exec"

func forbidNamespaces(*exec.Cmd) {}
