package script

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

func (r *reader) declare(sc *scope, c *syntax.FuncDecl) {
	if c.Name == nil {
		return
	}
	f := &function{body: c.Body, certain: r.branches == 0}
	sc.define(c.Name.Value, f)
	// The shell may outlive this text, and call the function later.
	r.deferred = append(r.deferred, func() {
		if !f.called {
			r.invoke(sc.child(), f, []string{c.Name.Value, Unknown}, "")
		}
	})
}

// invoke reads a function's body, but not again from within itself. A function that
// starts itself in a new process, always or more than once, is a fork bomb.
func (r *reader) invoke(sc *scope, f *function, words []string, input string) string {
	if outer := f.active; outer != nil {
		if r.forks > outer.forks {
			outer.spawned++
			r.ForkBomb = r.ForkBomb || r.branches == outer.branches || outer.spawned > 1
		}
		return Unknown
	}
	args := sc.args
	f.called, f.active = true, &frame{branches: r.branches, forks: r.forks}
	sc.args = slices.Concat([]string{argv.At(args, 0)}, words[1:])
	defer func() { f.active, sc.args = nil, args }()
	return r.stmt(sc, f.body, input)
}
