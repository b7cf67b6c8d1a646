package git

import "golang.org/x/sys/windows"

var systemPath, _ = windows.GetSystemDirectory()
