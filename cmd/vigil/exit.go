package main

import (
	"errors"
	"fmt"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

// exitUsage is bad usage or configuration. Package view has the codes that a run can end with.
const exitUsage = 2

// exitCode ends the program with nothing more to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// usageError is bad usage or configuration: nothing was started.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// asUsage marks the refusals after which nothing has started or changed.
func asUsage(err error) error {
	_, busy := errors.AsType[*runtree.BusyError](err)
	_, refused := errors.AsType[*supervisor.RefusedError](err)
	_, invalid := errors.AsType[operator.InvalidError](err)
	_, live := errors.AsType[*runtree.LiveError](err)
	if busy || live || refused || invalid || errors.Is(err, runtree.ErrNotFound) {
		return usageError{err}
	}
	return err
}
