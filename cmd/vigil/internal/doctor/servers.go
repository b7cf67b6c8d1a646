package doctor

import (
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// servers looks for each MCP server's program, as a CLI goes on without one that
// is missing. It starts none: a project's server may run only in the sandbox.
func (e *exam) servers(servers []settings.MCPServer) (findings []Finding) {
	for _, server := range servers {
		program := server.Command
		if strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program) {
			program = filepath.Join(e.workspace, program)
		}
		finding := found(Note, "is reached by a URL, which was not tried")
		if path, err := proc.LookPath(program, e.Env["PATH"]); err == nil {
			finding = found(Fine, "%s is there; it was not started", path)
		} else if server.URL == "" {
			finding = found(Warning, "%s is missing or not executable, so agents would work without this server", program).
				fix("install it, or correct command under [mcp.%s]", server.Name)
		}
		findings = append(findings, about("mcp", server.Name, finding)...)
	}
	return findings
}
