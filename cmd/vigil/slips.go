package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/internal/text/match"
)

func unknownCommand(written string) error {
	if strings.Contains(written, " ") {
		return usagef("%.60q is not a command; to start a run, put run before the task", written)
	}
	names := []string{"help"}
	for _, c := range commands {
		names = append(names, c.name)
	}
	if near := match.Nearest(written, names); near != "" {
		return usagef("%q is not a command; did you mean %q? vigil help lists them", written, near)
	}
	return usagef("%q is not a command; vigil help lists them", written)
}

// nearestFlag is the flag that was probably meant, if err is about an unknown one.
func nearestFlag(flags *pflag.FlagSet, err error) string {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" || strings.Contains(unknown.GetSpecifiedName(), " ") {
		return ""
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return match.Nearest(unknown.GetSpecifiedName(), names)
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
