package proc

import (
	"maps"
	"runtime"
	"slices"
	"strings"
)

// Environ merges sets of variables, the later winning, into sorted NAME=value pairs.
// It is never nil, which os/exec would take for this process's own environment.
func Environ(layers ...map[string]string) []string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	list := make([]string, 0, len(merged))
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		list = append(list, name+"="+merged[name])
	}
	return list
}

// Variables reads NAME=value pairs. Of two with one name the later wins.
func Variables(list []string) map[string]string { return variablesOn(runtime.GOOS, list) }

func variablesOn(system string, list []string) map[string]string {
	env := make(map[string]string, len(list))
	for _, pair := range list {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			env[nameOn(system, name)] = value
		}
	}
	// Outside Git Bash, Windows sets no HOME. One such as /c/Users/me means nothing to other programs.
	if system == "windows" && env["USERPROFILE"] != "" && (env["HOME"] == "" || strings.HasPrefix(env["HOME"], "/")) {
		env["HOME"] = env["USERPROFILE"]
	}
	return env
}

// VariableName is the spelling under which Variables keeps one: in upper case on Windows, which ignores case.
func VariableName(name string) string { return nameOn(runtime.GOOS, name) }

func nameOn(system, name string) string {
	if system == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// TempVariables name dir as the temporary directory, in each way that programs on this system ask.
func TempVariables(dir string) map[string]string {
	if runtime.GOOS == "windows" {
		return map[string]string{"TMPDIR": dir, "TEMP": dir, "TMP": dir}
	}
	return map[string]string{"TMPDIR": dir}
}
