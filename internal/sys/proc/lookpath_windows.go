package proc

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

func fileNames(program string) []string { return programFileNames(program, os.Getenv("PATHEXT")) }

// mayExecute has nothing to add: here the name's ending decides.
func mayExecute(string) bool { return true }

// adaptCommand sees to it that the program gets its arguments unchanged, and that
// neither it nor its children look for programs in the current directory.
func adaptCommand(cmd *exec.Cmd) error {
	const mostShims = 4 // Yarn's lead to others
	cmd.Env = append(cmd.Env, "NoDefaultCurrentDirectoryInExePath=1")
	for i := 0; isBatchFile(cmd.Args[0]); i++ {
		text, err := os.ReadFile(cmd.Args[0])
		if err != nil {
			return err
		}
		if shim, ok := readShim(string(text), filepath.Dir(cmd.Args[0])); ok && i < mostShims {
			err = startShimTarget(cmd, shim)
		} else {
			err = throughCmd(cmd)
		}
		if err != nil {
			return err
		}
	}
	cmd.Path = cmd.Args[0]
	if strings.EqualFold(filepath.Base(cmd.Path), "cmd.exe") {
		cmd.SysProcAttr.CmdLine = cmdCommandLine(cmd.Args)
	}
	return nil
}

func startShimTarget(cmd *exec.Cmd, shim shimTarget) error {
	argv := slices.Concat(shim.Options, []string{filepath.Clean(shim.Target)})
	if shim.Interpreter != "" {
		program, err := LookPath(shim.Interpreter, filepath.Dir(cmd.Args[0])+";"+valueIn(cmd.Env, "PATH"))
		if err != nil {
			return fmt.Errorf("%s needs %s, which is not on PATH", cmd.Args[0], shim.Interpreter)
		}
		argv = slices.Insert(argv, 0, program)
	}
	if shim.NodePath != "" {
		cmd.Env = append(cmd.Env, "NODE_PATH="+strings.TrimSuffix(shim.NodePath+";"+valueIn(cmd.Env, "NODE_PATH"), ";"))
	}
	cmd.Args = append(argv, cmd.Args[1:]...)
	return nil
}

func throughCmd(cmd *exec.Cmd) error {
	system, dirErr := windows.GetSystemDirectory()
	argv, err := batchFileArgv(filepath.Join(system, "cmd.exe"), cmd.Args)
	if err = cmp.Or(dirErr, err); err != nil {
		return fmt.Errorf("%s is a batch file, and %w; name the program that it starts instead", cmd.Args[0], err)
	}
	cmd.Args = argv
	return nil
}

func valueIn(env []string, wanted string) string {
	for _, pair := range slices.Backward(env) {
		if name, value, _ := strings.Cut(pair, "="); strings.EqualFold(name, wanted) {
			return value
		}
	}
	return ""
}

func isBatchFile(path string) bool {
	path = strings.ToLower(path)
	return strings.HasSuffix(path, ".cmd") || strings.HasSuffix(path, ".bat")
}
