package proc

import (
	"crypto/rand"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var peekNamedPipe = kernel32.NewProc("PeekNamedPipe")

// newPipe makes a named pipe, because the ends of an anonymous one take no
// deadline. The child's end is of the plain kind that programs expect.
func newPipe(toChild bool) (ours, theirs *os.File, err error) {
	const bufferSize = 64 << 10
	direction, access := uint32(windows.PIPE_ACCESS_INBOUND), uint32(windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES)
	if toChild {
		direction, access = windows.PIPE_ACCESS_OUTBOUND, windows.GENERIC_READ|windows.FILE_WRITE_ATTRIBUTES
	}
	name, err := windows.UTF16PtrFromString(`\\.\pipe\vigil-` + rand.Text())
	if err != nil {
		return nil, nil, err
	}
	server, err := windows.CreateNamedPipe(name, direction|windows.FILE_FLAG_OVERLAPPED|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, bufferSize, bufferSize, 0, nil)
	if err != nil {
		return nil, nil, os.NewSyscallError("create a pipe", err)
	}
	// It has room for one client, so if this succeeds there is no other.
	client, err := windows.CreateFile(name, access, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		closeHandle(server)
		return nil, nil, os.NewSyscallError("open a pipe", err)
	}
	return os.NewFile(uintptr(server), "pipe"), os.NewFile(uintptr(client), "pipe"), nil
}

// readReady reads what a pipe holds now, and gives 0 rather than wait for more.
func readReady(pipe *os.File, buf []byte) int {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return 0
	}
	var ready uint32
	_ = conn.Control(func(handle uintptr) {
		_, _, _ = peekNamedPipe.Call(handle, 0, 0, 0, uintptr(unsafe.Pointer(&ready)), 0)
	})
	if ready == 0 || pipe.SetDeadline(time.Time{}) != nil {
		return 0
	}
	n, _ := pipe.Read(buf)
	return n
}
