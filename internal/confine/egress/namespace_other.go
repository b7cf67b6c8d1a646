//go:build !linux

package egress

import (
	"errors"
	"slices"
)

func (*Network) make([]int) error { return errors.New("it takes Linux's network namespaces") }

// Wrap is never called, as no Network can be opened here.
func (n *Network) Wrap(argv []string, _ bool) []string { return slices.Concat(n.enter, argv) }
