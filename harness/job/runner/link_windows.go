package runner

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf16"

	"golang.org/x/sys/windows"

	"github.com/vigil/vigil/internal/sys/nofollow"
)

// link falls back on a hard link or a junction, because a symbolic link takes a privilege.
func link(root *os.Root, name, target string) error {
	if root.Symlink(target, name) == nil {
		return nil
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
	case info.IsDir():
		err = junction(root, name, target)
	default:
		err = os.Link(target, filepath.Join(root.Name(), name))
	}
	if err != nil {
		return fmt.Errorf("%w; turn on Developer Mode in Windows' settings, which allows symbolic links", err)
	}
	return nil
}

func junction(root *os.Root, name, target string) error {
	if err := root.Mkdir(name, 0o700); err != nil {
		return err
	}
	made, err := root.Open(name)
	if err != nil {
		return err
	}
	defer made.Close()
	dir, err := nofollow.NTOpen(made, "", nofollow.NTRequest{Access: windows.FILE_GENERIC_WRITE, Options: windows.FILE_DIRECTORY_FILE})
	if err != nil {
		return err
	}
	defer dir.Close()
	// REPARSE_DATA_BUFFER for a mount point: the target, then an empty name to show, each ending in a zero.
	names := utf16.Encode([]rune(`\??\` + filepath.Clean(target) + "\x00\x00"))
	size := uint16(2 * len(names))
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	data, err = binary.Append(data, binary.LittleEndian, append([]uint16{8 + size, 0, 0, size - 4, size - 2, 0}, names...))
	return errors.Join(err, nofollow.WithHandle(dir, func(h windows.Handle) error {
		return windows.DeviceIoControl(h, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, new(uint32), nil)
	}))
}
