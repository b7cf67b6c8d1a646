package nofollow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// NTRequest is what NtCreateFile is asked for.
type NTRequest struct {
	Access, Options uint32
	// Disposition defaults to opening what exists.
	Disposition uint32
	// Security is given to a file that is created.
	Security *windows.SECURITY_DESCRIPTOR
}

// NTOpen is Windows' counterpart of openat. It opens one entry of dir, so no path
// is ever too long, a reparse point is opened itself and never followed, and the
// handle does not keep others from deleting the file. An empty name reopens dir,
// which may then be a file.
func NTOpen(dir *os.File, name string, r NTRequest) (*os.File, error) {
	object, err := windows.NewNTUnicodeString(name)
	if err != nil {
		return nil, err
	}
	if r.Disposition == 0 {
		r.Disposition = windows.FILE_OPEN
	}
	var handle windows.Handle
	err = WithHandle(dir, func(root windows.Handle) error {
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

// NTOpenDir opens a directory by its path, following links.
func NTOpenDir(path string) (*os.File, error) {
	// This takes a path of any length, but keeps the directory from being renamed or deleted.
	pinned, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer pinned.Close()
	dir, err := NTOpen(pinned, "", NTRequest{Access: windows.FILE_GENERIC_READ, Options: windows.FILE_DIRECTORY_FILE})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return dir, nil
}

// WithHandle runs a call on file's handle, which a concurrent Close cannot take away
// meanwhile. It turns an NT status into an error that package fs understands.
func WithHandle(file *os.File, call func(windows.Handle) error) error {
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

// NTStat describes what was opened.
func NTStat(file *os.File) (info windows.ByHandleFileInformation, err error) {
	err = WithHandle(file, func(h windows.Handle) error { return windows.GetFileInformationByHandle(h, &info) })
	return info, err
}

// SyncDir flushes a directory's entries. It accepts that some file systems
// cannot, and that flushing takes the right to write there.
func SyncDir(dir *os.File) error {
	writable, err := NTOpen(dir, "", NTRequest{Access: windows.FILE_APPEND_DATA, Options: windows.FILE_DIRECTORY_FILE})
	if err == nil {
		err = errors.Join(writable.Sync(), writable.Close())
	}
	if errors.Is(err, windows.ERROR_INVALID_FUNCTION) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
