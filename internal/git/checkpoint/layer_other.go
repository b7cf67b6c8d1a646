//go:build !linux

package checkpoint

// hidesLower is never asked, as only Linux has layers.
func hidesLower(string) bool { return false }
