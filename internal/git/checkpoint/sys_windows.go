package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	readFlags = os.O_RDONLY
	// nameSurrogate marks a reparse point that stands for another path. The rest are files that
	// are kept in the cloud or compressed, and are read like any other.
	nameSurrogate = 0x20000000
	socketTag     = 0x80000023
	appAliasTag   = 0x8000001B
)

// isReservedName reports a name that a restore could not write. Tools that bypass the usual rules can make one, as
// a POSIX shell does with "> nul".
func isReservedName(name string) bool { return paths.ReservedOnWindows(name) }

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, windows.ERROR_DIRECTORY)
}

// isOutOfResources reports an error that is due to this process, not to the file being read.
func isOutOfResources(err error) bool {
	return errors.Is(err, windows.ERROR_TOO_MANY_OPEN_FILES) || errors.Is(err, windows.ERROR_NOT_ENOUGH_MEMORY) ||
		errors.Is(err, windows.ERROR_NO_SYSTEM_RESOURCES)
}

func openDir(path string) (*os.File, error) { return nofollow.NTOpenDir(path) }

func query[T any](file *os.File, class uint32) (info T, err error) {
	err = nofollow.WithHandle(file, func(h windows.Handle) error {
		return windows.GetFileInformationByHandleEx(h, class, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	})
	return info, err
}

// modeOf gives ModeNone for a junction, which git has no mode for. No file is executable here.
func modeOf(file *os.File) (mode string, filtered bool, err error) {
	info, err := query[struct{ attributes, tag uint32 }](file, windows.FileAttributeTagInfo)
	filtered = info.attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0
	switch {
	case filtered && info.tag == windows.IO_REPARSE_TAG_SYMLINK:
		return git.ModeLink, false, err
	case filtered && (info.tag&nameSurrogate != 0 || info.tag == socketTag || info.tag == appAliasTag):
		return git.ModeNone, false, err
	case info.attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		return git.ModeDir, filtered, err
	}
	return git.ModeFile, filtered, err
}

// openAt opens what a listing showed to be a directory or a file. If it has become a link, it is not followed.
func openAt(dir *os.File, name string, isDir bool) (*os.File, error) {
	file, err := nofollow.NTOpen(dir, name, nofollow.NTRequest{Access: windows.FILE_GENERIC_READ})
	if err != nil {
		return nil, err
	}
	mode, filtered, err := modeOf(file)
	want := git.ModeFile
	if isDir {
		want = git.ModeDir
	}
	if err == nil && mode != want {
		err = errChanged
	}
	if err == nil && !filtered {
		return file, nil
	}
	defer file.Close()
	if err != nil {
		return nil, err
	}
	return openThroughFilter(file)
}

// openThroughFilter opens a placeholder again in the ordinary way, which fetches its content.
func openThroughFilter(placeholder *os.File) (*os.File, error) {
	file, err := os.Open(placeholder.Name())
	if err != nil {
		return nil, err
	}
	before, _ := placeholder.Stat()
	if after, _ := file.Stat(); !os.SameFile(before, after) {
		file.Close()
		return nil, errChanged
	}
	return file, nil
}

// statAt returns an entry's git mode, which is ModeNone for a special file, and its fileStat.
func statAt(dir *os.File, name string) (string, fileStat, error) {
	file, err := nofollow.NTOpen(dir, name, nofollow.NTRequest{})
	if err != nil {
		return git.ModeNone, fileStat{}, err
	}
	defer file.Close()
	mode, _, modeErr := modeOf(file)
	info, infoErr := nofollow.NTStat(file)
	times, timesErr := query[struct {
		created, read, modified, changed int64
		attributes                       uint64
	}](file, windows.FileBasicInfo)
	return mode, fileStat{
		inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		// FAT has no time of change.
		modified: unixNano(times.modified), changed: unixNano(max(times.changed, times.modified)),
	}, errors.Join(modeErr, infoErr, timesErr)
}

func unixNano(ticks int64) int64 {
	return (&windows.Filetime{LowDateTime: uint32(ticks), HighDateTime: uint32(ticks >> 32)}).Nanoseconds()
}

func readlinkAt(dir *os.File, name string) (string, error) {
	target, err := os.Readlink(filepath.Join(dir.Name(), name))
	if errors.Is(err, windows.ERROR_NOT_A_REPARSE_POINT) {
		err = errChanged
	}
	return filepath.ToSlash(target), err
}

// copyOwner fails, as giving a file away takes a privilege. The file gets the access list of its directory.
func copyOwner(*os.File, fs.FileInfo) error { return errors.ErrUnsupported }

func renameOut(dir *os.File, name, to string) error {
	return os.Rename(filepath.Join(dir.Name(), name), to)
}

func renameIn(from string, dir *os.File, name string) error {
	return os.Rename(from, filepath.Join(dir.Name(), name))
}

// cannotRename reports a move to another volume, which a copy can stand in for.
func cannotRename(err error) bool { return errors.Is(err, windows.ERROR_NOT_SAME_DEVICE) }
