package policy

import (
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/settings"
)

const (
	hardlinePrefix = "hardline:"
	rulePrefix     = "user-rule:"
	presetPrefix   = "mode-preset:"
)

func hardline(what, harm string) Verdict {
	return Verdict{settings.Deny, hardlinePrefix + what, harm + ", which no mode allows; go on without it."}
}

func preset(decision settings.Decision, id, detail string) Verdict {
	return Verdict{decision, presetPrefix + id, detail}
}

// forMessage makes a model's text fit into a sentence: short, on one line and inert.
func forMessage(text string) string {
	const most = 160
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "..."
	}
	quoted := strconv.Quote(strings.ReplaceAll(text, script.Unknown, "..."))
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(quoted[1 : len(quoted)-1])
}
