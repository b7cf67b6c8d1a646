package paths

import "golang.org/x/sys/windows"

// FreeSpace is the number of bytes that can still be written below dir.
func FreeSpace(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir + `\`)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}
