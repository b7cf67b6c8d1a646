// Package ntfile is Windows' counterpart of openat. A name is opened relative to
// an open directory, so no path is ever too long, a reparse point is opened
// itself and never followed, and no handle keeps others from deleting the file.
package ntfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Request is what NtCreateFile is asked for.
type Request struct {
	Access, Options uint32
	// Disposition defaults to opening what exists.
	Disposition uint32
	// Security is given to a file that is created.
	Security *windows.SECURITY_DESCRIPTOR
}

// Open opens one entry of dir. An empty name opens dir, or a file, once more.
func Open(dir *os.File, name string, r Request) (*os.File, error) {
	object, err := windows.NewNTUnicodeString(name)
	if err != nil {
		return nil, err
	}
	if r.Disposition == 0 {
		r.Disposition = windows.FILE_OPEN
	}
	var handle windows.Handle
	err = With(dir, func(root windows.Handle) error {
		attributes := windows.OBJECT_ATTRIBUTES{
			RootDirectory: root, ObjectName: object, Attributes: windows.OBJ_CASE_INSENSITIVE, SecurityDescriptor: r.Security,
		}
		attributes.Length = uint32(unsafe.Sizeof(attributes))
		return windows.NtCreateFile(&handle, r.Access|windows.SYNCHRONIZE|windows.FILE_READ_ATTRIBUTES, &attributes,
			&windows.IO_STATUS_BLOCK{}, nil, windows.FILE_ATTRIBUTE_NORMAL,
			windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, r.Disposition,
			r.Options|windows.FILE_OPEN_REPARSE_POINT|windows.FILE_SYNCHRONOUS_IO_NONALERT, 0, 0)
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), filepath.Join(dir.Name(), name)), nil
}

// OpenDir opens a directory by its path, following links.
func OpenDir(path string) (*os.File, error) {
	// This takes a path of any length, but keeps the directory from being renamed or deleted.
	pinned, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer pinned.Close()
	dir, err := Open(pinned, "", Request{Access: windows.FILE_GENERIC_READ, Options: windows.FILE_DIRECTORY_FILE})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return dir, nil
}

// With runs a call on file's handle, which a concurrent Close cannot take away
// meanwhile. It turns an NT status into an error that package fs understands.
func With(file *os.File, call func(windows.Handle) error) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if conn.Control(func(handle uintptr) { err = call(windows.Handle(handle)) }) != nil {
		return os.ErrClosed
	}
	status, ok := errors.AsType[windows.NTStatus](err)
	switch {
	case !ok:
		return err
	case status == windows.STATUS_DELETE_PENDING:
		return windows.ERROR_FILE_NOT_FOUND
	case status == windows.STATUS_FILE_IS_A_DIRECTORY:
		return syscall.EISDIR
	}
	return status.Errno()
}

// Stat describes what was opened.
func Stat(file *os.File) (info windows.ByHandleFileInformation, err error) {
	err = With(file, func(h windows.Handle) error { return windows.GetFileInformationByHandle(h, &info) })
	return info, err
}

// SyncDir flushes a directory's entries. It accepts that some file systems
// cannot, and that flushing takes the right to write there.
func SyncDir(dir *os.File) error {
	writable, err := Open(dir, "", Request{Access: windows.FILE_APPEND_DATA, Options: windows.FILE_DIRECTORY_FILE})
	if err == nil {
		err = errors.Join(writable.Sync(), writable.Close())
	}
	if errors.Is(err, windows.ERROR_INVALID_FUNCTION) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
