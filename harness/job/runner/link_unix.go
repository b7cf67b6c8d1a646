//go:build unix

package runner

import "os"

func link(root *os.Root, name, target string) error { return root.Symlink(target, name) }
