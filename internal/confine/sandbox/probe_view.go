package sandbox

import (
	"path/filepath"
	"sync"

	"github.com/vigil/vigil/internal/sys/paths"
)

// ViewSupport says whether processes can have a private view.
type ViewSupport struct {
	Available bool
	// Why is the reason when they cannot, and AppArmor is set if a profile for vigil would mend it.
	Why      string
	AppArmor bool
}

var viewSupports sync.Map

// ProbeView makes a trial view, once, on the file system of vigil's state.
func ProbeView(state string) ViewSupport {
	once, _ := viewSupports.LoadOrStore(state, sync.OnceValue(func() ViewSupport {
		dir := filepath.Join(state, "work")
		for !paths.Exists(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		return probeView(dir)
	}))
	return once.(func() ViewSupport)()
}
