package proc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// maxCmdLine is all that cmd reads of a command line.
const maxCmdLine = 8191

// cmdSwitches make cmd skip the registry's AutoRun, and take off only the outermost quotes.
var cmdSwitches = []string{"/d", "/s", "/c"}

// programFileNames lists what a program's file may be called, in the order of pathExt. Of
// its endings, only those count that start without a file association.
func programFileNames(program, pathExt string) (names []string) {
	const runnable = ".com;.exe;.bat;.cmd"
	endings, lower := strings.Split(runnable, ";"), strings.ToLower(program)
	if slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(lower, ending) }) {
		return []string{program}
	}
	for ending := range strings.SplitSeq(strings.ToLower(cmp.Or(pathExt, runnable)), ";") {
		if slices.Contains(endings, ending) {
			names = append(names, program+ending)
		}
	}
	return names
}

// CmdArgv is the argv by which cmd runs a line, if it would run all of it.
func CmdArgv(cmd, line string) ([]string, error) {
	argv := slices.Concat([]string{cmd}, cmdSwitches, []string{line})
	switch {
	case strings.ContainsAny(line, "\r\n"):
		return nil, errors.New("cmd would stop at the first line break")
	case len(utf16.Encode([]rune(cmdCommandLine(argv)))) > maxCmdLine:
		return nil, fmt.Errorf("cmd takes at most %d characters", maxCmdLine)
	}
	return argv, nil
}

// cmdCommandLine is the command line for an argv from CmdArgv, since cmd does not undo the usual quoting.
// It is empty for any other argv.
func cmdCommandLine(argv []string) string {
	if len(argv) != len(cmdSwitches)+2 || !slices.Equal(argv[1:len(argv)-1], cmdSwitches) {
		return ""
	}
	return `"` + argv[0] + `" ` + strings.Join(cmdSwitches, " ") + ` "` + argv[len(argv)-1] + `"`
}

// batchFileArgv is the argv by which cmd runs a batch file with these arguments unchanged.
func batchFileArgv(cmd string, argv []string) ([]string, error) {
	words := make([]string, len(argv))
	for i, arg := range argv {
		if at := strings.IndexAny(arg, `"%!`); at >= 0 {
			return nil, fmt.Errorf("cmd would change an argument that holds %q", arg[at])
		}
		words[i] = arg
		if arg == "" || strings.ContainsAny(arg, " \t&|<>()^,;=") {
			// The program at the far end would take a last backslash for an escape of the quote.
			words[i] = `"` + arg + arg[len(strings.TrimRight(arg, `\`)):] + `"`
		}
	}
	return CmdArgv(cmd, strings.Join(words, " "))
}
