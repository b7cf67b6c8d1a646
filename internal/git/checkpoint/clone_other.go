//go:build !darwin

package checkpoint

import "os"

// cloneFile leaves it to io.Copy, which shares the blocks where the system can.
func cloneFile(*os.File, string) bool { return false }
