package settings

// Shell runs the commands that people write. What is left empty is the system's usual.
type Shell struct {
	Dialect Dialect `json:"dialect,omitempty"`
	// Path is absolute, or a name to look up in PATH.
	Path string `json:"path,omitempty"`
}

// Dialect is a shell's language.
type Dialect string

// The dialects.
const (
	Posix      Dialect = "posix"
	PowerShell Dialect = "powershell"
	Cmd        Dialect = "cmd"
)
