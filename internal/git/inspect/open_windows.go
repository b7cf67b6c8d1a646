package inspect

import "golang.org/x/sys/windows"

const readFlags, noFollow = windows.O_RDONLY, windows.O_FILE_FLAG_OPEN_REPARSE_POINT
