package doctor

import (
	"github.com/vigil/vigil/harness/job/version"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

const maxMessage = 500

// askVersion puts a failing program's words, masked, into the Failure.
func (e *exam) askVersion(argv []string, variables ...settings.Environment) version.Reply {
	env, _ := agentenv.Resolve(e.Env, variables...)
	reply := version.Ask(process.Job{Argv: argv, Dir: e.scratch, Env: env, Marker: newMarker(), Timeout: e.version, Stop: e.ctx.Done(), Abort: e.ctx.Done()})
	if reply.Failure != "" && reply.Words != "" {
		reply.Failure += ": " + clip.Line(e.masker.String(reply.Words), maxMessage)
	}
	return reply
}
