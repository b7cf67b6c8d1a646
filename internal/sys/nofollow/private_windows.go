package nofollow

import (
	"io/fs"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

var currentUser = sync.OnceValues(func() (*windows.Tokenuser, error) { return windows.GetCurrentProcessToken().GetTokenUser() })

// privateDescriptor admits the user and the system, inherits nothing, and is inherited by all below.
var privateDescriptor = sync.OnceValues(func() (*windows.SECURITY_DESCRIPTOR, error) {
	user, err := currentUser()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + user.User.Sid.String() + ")")
})

// MakePrivate closes the directory to other users. What this package made below it is closed already.
func (d *Dir) MakePrivate() error {
	private, err := privateDescriptor()
	if err != nil {
		return err
	}
	dir, err := NTOpen(d.file, "", NTRequest{Access: windows.FILE_GENERIC_READ | windows.WRITE_DAC})
	if err == nil {
		defer dir.Close()
		err = WithHandle(dir, func(h windows.Handle) error {
			const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
			return windows.SetKernelObjectSecurity(h, what, private)
		})
	}
	if err != nil {
		return &fs.PathError{Op: "make private", Path: d.path, Err: err}
	}
	return nil
}

// IsPrivate reports whether the directory is known to be closed to all but the user and those who run the machine.
func (d *Dir) IsPrivate() bool {
	var descriptor *windows.SECURITY_DESCRIPTOR
	user, err := currentUser()
	if err != nil || WithHandle(d.file, func(h windows.Handle) (err error) {
		descriptor, err = windows.GetSecurityInfo(h, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		return err
	}) != nil {
		return false
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return false // With no list, anyone may do anything.
	}
	trusted := []windows.WELL_KNOWN_SID_TYPE{windows.WinLocalSystemSid, windows.WinBuiltinAdministratorsSid, windows.WinCreatorOwnerSid}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			return false
		}
		if entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE {
			continue
		}
		who := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || (!who.Equals(user.User.Sid) && !slices.ContainsFunc(trusted, who.IsWellKnown)) {
			return false
		}
	}
	return true
}
