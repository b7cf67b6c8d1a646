package dashboard

import (
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

// flagMention also matches what must stay as it is: quoted text, and a command line to type.
var flagMention = match.Regexp(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\bvigil [a-z]+(?: \S+)? --[^;\n]*|(?:^|[\s(])--[a-z-]+`)

var fieldOfFlag = func() map[string]string {
	fields := map[string]string{"check": "checks", "max-cost": "max_cost_usd"}
	for flag := range strings.FieldsSeq("agent model effort mode max-rounds max-tokens max-duration until workspace id worktree queue at after rounds reread-services") {
		fields[flag] = strings.ReplaceAll(flag, "-", "_")
	}
	for _, role := range episode.Roles() {
		for _, key := range []string{"agent", "model", "effort"} {
			fields[string(role)+"-"+key] = "roles." + string(role) + "." + key
		}
	}
	return fields
}()

// inFields rewords a message that the command line shares, to name a request's fields in place of flags.
func inFields(message string) string {
	return flagMention().ReplaceAllStringFunc(message, func(mention string) string {
		before, flag, _ := strings.Cut(mention, "--")
		if field, ok := fieldOfFlag[flag]; ok {
			return before + "`" + field + "`"
		}
		return mention
	})
}

func allInFields(messages []string) (reworded []string) {
	for _, message := range messages {
		reworded = append(reworded, inFields(message))
	}
	return reworded
}
