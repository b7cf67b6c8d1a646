package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vigil/vigil/internal/text/match"
)

func unknownCommand(root *cobra.Command, written string) error {
	if strings.Contains(written, " ") {
		return usagef("%.60q is not a command; to start a run, put run before the task", written)
	}
	var names []string
	for _, c := range root.Commands() {
		names = append(names, c.Name())
	}
	if near := match.Nearest(written, names); near != "" {
		return usagef("%q is not a command; did you mean %q? vigil help lists them", written, near)
	}
	return usagef("%q is not a command; vigil help lists them", written)
}

// flagError suggests the flag that was probably meant, if err is about an unknown one.
func flagError(c *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if ok && unknown.GetSpecifiedShortnames() == "" && !strings.Contains(unknown.GetSpecifiedName(), " ") {
		if near := match.Nearest(unknown.GetSpecifiedName(), flagNames(c)); near != "" {
			return usagef("%w; did you mean --%s?", err, near)
		}
	}
	return usagef("%w; see vigil %s --help (text that starts with a dash goes after --)", err, c.Name())
}

// pastedFlag finds a flag whose hyphens a word processor made into a dash, so that it would pass for text.
func pastedFlag(flags *pflag.FlagSet) error {
	words := flags.Args()
	if end := flags.ArgsLenAtDash(); end >= 0 {
		words = words[:end]
	}
	for _, word := range words {
		written, _, _ := strings.Cut(word, "=")
		if name := strings.TrimLeft(written, "—–-"); name != written && flags.Lookup(name) != nil {
			return usagef("%s begins with a dash; type --%s with two hyphens, or put -- before it if it is text", written, name)
		}
	}
	return nil
}

// bareFile refuses a task that is only the name of a file.
func bareFile(words []string) error {
	if len(words) != 1 {
		return nil
	}
	if info, err := os.Stat(words[0]); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // It is a task.
	}
	return usagef("the task is only a file's name; to read the task from that file, write @%s", words[0])
}
