package nofollow

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/vigil/vigil/internal/sys/paths"
)

var errIsDir error = syscall.EISDIR

func isReservedName(name string) bool { return paths.ReservedOnWindows(name) }

func openRoot(path string) (*os.File, error) { return NTOpenDir(path) }

// refusalFor says why something with these attributes is not opened as a file; nil if it may be.
func refusalFor(attributes uint32) error {
	switch {
	case attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0:
		return errSymlink
	case attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		return errIsDir
	}
	return nil
}

// refusalAt is the refusal of name, and nil if it cannot be examined.
func refusalAt(parent *os.File, name string) error {
	file, err := NTOpen(parent, name, NTRequest{})
	if err != nil {
		return nil
	}
	defer file.Close()
	info, _ := NTStat(file)
	return refusalFor(info.FileAttributes)
}

// openChecked opens name and has checkOpened accept or refuse what it turned out to be.
func openChecked(parent *os.File, name string, r NTRequest, checkOpened func(windows.ByHandleFileInformation) error) (*os.File, error) {
	var file *os.File
	err := retryWhile(inUse, func() (err error) {
		file, err = NTOpen(parent, name, r)
		return err
	})
	if err != nil {
		// A link of the other kind, such as a junction in a file's place, fails to open.
		if r.Disposition != windows.FILE_CREATE && !errors.Is(err, fs.ErrNotExist) && errors.Is(refusalAt(parent, name), errSymlink) {
			return nil, errSymlink
		}
		return nil, err
	}
	info, err := NTStat(file)
	if err == nil {
		err = checkOpened(info)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func openDirAt(parent *os.File, name string) (*os.File, error) {
	if name == "." {
		name = ""
	}
	request := NTRequest{Access: windows.FILE_GENERIC_READ, Options: windows.FILE_DIRECTORY_FILE}
	return openChecked(parent, name, request, func(info windows.ByHandleFileInformation) error {
		if err := refusalFor(info.FileAttributes); errors.Is(err, ErrUnsafe) {
			return err
		}
		return nil
	})
}

func openFileAt(parent *os.File, name string, flags int) (file *os.File, err error) {
	request := NTRequest{Access: windows.FILE_GENERIC_READ, Options: windows.FILE_NON_DIRECTORY_FILE}
	if flags&(os.O_WRONLY|os.O_RDWR) != 0 {
		request.Access |= windows.FILE_GENERIC_WRITE
	}
	if flags&os.O_APPEND != 0 {
		request.Access &^= windows.FILE_WRITE_DATA // What is left can write only at the end.
	}
	if flags&os.O_CREATE != 0 {
		request.Disposition = windows.FILE_OPEN_IF
		if request.Security, err = privateDescriptor(); err != nil {
			return nil, err
		}
	}
	if flags&os.O_EXCL != 0 {
		request.Disposition = windows.FILE_CREATE
	}
	return openChecked(parent, name, request, func(info windows.ByHandleFileInformation) error {
		if info.NumberOfLinks > 1 {
			return errHardLink
		}
		return refusalFor(info.FileAttributes)
	})
}

// Truncate cuts a file, even one opened for appending.
func Truncate(file *os.File, size int64) error {
	writable, err := NTOpen(file, "", NTRequest{Access: windows.FILE_GENERIC_WRITE})
	if err != nil {
		return &fs.PathError{Op: "truncate", Path: file.Name(), Err: err}
	}
	return errors.Join(writable.Truncate(size), writable.Close())
}

func mkdirAt(parent *os.File, name string) error {
	private, err := privateDescriptor()
	if err != nil {
		return err
	}
	dir, err := NTOpen(parent, name, NTRequest{
		Access: windows.FILE_GENERIC_READ, Options: windows.FILE_DIRECTORY_FILE, Disposition: windows.FILE_CREATE, Security: private,
	})
	if err != nil {
		return err
	}
	return dir.Close()
}

// chmodDirAt fails, as only an access list can keep a directory from being opened, and those are left as they are.
func chmodDirAt(*os.File, string) error { return errors.ErrUnsupported }

// unlinkAt removes a file, or a link of any kind. For a directory it gives errIsDir.
func unlinkAt(parent *os.File, name string) error {
	if err := refusalAt(parent, name); errors.Is(err, errIsDir) {
		return err
	}
	return deleteAt(parent, name, 0)
}

func rmdirAt(parent *os.File, name string) error {
	return deleteAt(parent, name, windows.FILE_DIRECTORY_FILE)
}

// The classes of NtSetInformationFile that free a name at once, whoever has the file open.
const (
	dispositionInformationEx = 64
	renameInformationEx      = 65
)

func setInformation[T any](file *os.File, class uint32, info *T) error {
	return WithHandle(file, func(h windows.Handle) error {
		return windows.NtSetInformationFile(h, &windows.IO_STATUS_BLOCK{}, (*byte)(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), class)
	})
}

// lacksClass recognises older systems, and file systems other than NTFS.
func lacksClass(err error) bool {
	return errors.Is(err, windows.ERROR_INVALID_PARAMETER) || errors.Is(err, windows.ERROR_INVALID_FUNCTION) || errors.Is(err, errors.ErrUnsupported)
}

func deleteAt(parent *os.File, name string, options uint32) error {
	return retryWhile(inUse, func() error {
		file, err := NTOpen(parent, name, NTRequest{Access: windows.DELETE, Options: options})
		if err != nil {
			return err
		}
		defer file.Close()
		flags := uint32(windows.FILE_DISPOSITION_DELETE | windows.FILE_DISPOSITION_POSIX_SEMANTICS | windows.FILE_DISPOSITION_IGNORE_READONLY_ATTRIBUTE)
		if err := setInformation(file, dispositionInformationEx, &flags); !lacksClass(err) {
			return err
		}
		if info, err := NTStat(file); err == nil && info.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
			makeWritable(file)
		}
		return setInformation(file, windows.FileDispositionInformation, new(true))
	})
}

// makeWritable leaves a failure to the deletion that follows.
func makeWritable(file *os.File) {
	if attributes, err := NTOpen(file, "", NTRequest{Access: windows.FILE_WRITE_ATTRIBUTES}); err == nil {
		_ = attributes.Chmod(fileMode)
		attributes.Close()
	}
}

// renameInformation is FILE_RENAME_INFORMATION.
type renameInformation struct {
	flags     uint32
	directory windows.Handle
	nameBytes uint32
	name      [windows.MAX_PATH]uint16
}

func renameAt(parent *os.File, from, to string) error {
	switch refused := refusalAt(parent, to); {
	case errors.Is(refused, errIsDir):
		return refused
	case refused != nil: // A link to a directory cannot be renamed over.
		if err := unlessMissing(deleteAt(parent, to, 0)); err != nil {
			return err
		}
	}
	name, err := windows.UTF16FromString(to)
	if err != nil || len(name) > windows.MAX_PATH {
		return windows.ERROR_INVALID_NAME
	}
	info := renameInformation{nameBytes: uint32(len(name)-1) * 2}
	copy(info.name[:], name)
	return Replacing(func() error {
		file, err := NTOpen(parent, from, NTRequest{Access: windows.DELETE})
		if err != nil {
			return err
		}
		defer file.Close()
		return WithHandle(parent, func(dir windows.Handle) error {
			info.directory, info.flags = dir, windows.FILE_RENAME_REPLACE_IF_EXISTS|windows.FILE_RENAME_POSIX_SEMANTICS
			if err := setInformation(file, renameInformationEx, &info); !lacksClass(err) {
				return err
			}
			info.flags = windows.FILE_RENAME_REPLACE_IF_EXISTS
			return setInformation(file, windows.FileRenameInformation, &info)
		})
	})
}
