package awake

import (
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sys/windows"
)

const (
	continuous     = 0x80000000
	systemRequired = 0x00000001
)

var setThreadExecutionState = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")

func hold(string) (func(), error) {
	if setThreadExecutionState.Find() != nil {
		return nil, errors.New("this system has no SetThreadExecutionState")
	}
	granted, released, cleared := make(chan bool), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		// The state belongs to the thread that set it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		previous, _, _ := setThreadExecutionState.Call(continuous | systemRequired)
		granted <- previous != 0
		if previous != 0 {
			<-released
			_, _, _ = setThreadExecutionState.Call(continuous)
		}
	}()
	if !<-granted {
		return nil, errors.New("the system refused the request")
	}
	return sync.OnceFunc(func() {
		close(released)
		<-cleared
	}), nil
}
