package shell

import (
	"regexp"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// unknownToCmd knows the words of an English Windows, and of Wine.
var unknownToCmd = match.Regexp(`(?:'"?([^'"\n]+)"?' is not recognized|Can't recognize '"?([^'"\n]+?)"?(?: [^'\n]*)?') as an internal or external command`)

// NotStarted finds the shell's own error saying that the command never ran, and the
// program that it names, if any. A script that ran and then missed a program has none.
func (c Command) NotStarted(exitCode int, output string) (text, program string) {
	if c.dialect == settings.Cmd {
		match := unknownToCmd().FindStringSubmatch(output)
		if match == nil || exitCode == 0 {
			return "", ""
		}
		program = match[1] + match[2]
		if named, _ := regexp.MatchString(`(?:^|[&|(])[\s"@]*`+regexp.QuoteMeta(program)+`(?:$|[\s"&|)])`, c.text); !named {
			return "", ""
		}
		return program + ": command not found", program
	}
	match := regexp.MustCompile(`(?m)` + regexp.QuoteMeta(c.name) + `: (-c: )?(?:[^:\n]*\d+: )?([^\r\n]+)`).FindStringSubmatch(output)
	switch {
	case match == nil:
	case exitCode == 126 || exitCode == 127:
		program, _, _ = strings.Cut(match[2], ": ")
		return match[2], program
	case exitCode == 2 && (match[1] != "" || strings.HasPrefix(match[2], "Syntax error")):
		return match[2], ""
	}
	return "", ""
}
