package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

type command struct {
	// use is the name, and then the arguments.
	use, summary string
	// setUp declares the flags, and returns what to do once they are parsed.
	setUp func(a *app, flags *pflag.FlagSet) func(args []string) error
}

var commandGroups = []struct {
	title    string
	commands []command
}{
	{"Start", []command{
		{"run [flags] TASK | @FILE | -", "start a run and follow it", runCommand},
		{"demo [--parallel | --metric]", "watch a whole run with a scripted agent; needs no account", demoCommand},
		{"doctor [--json] [--live]", "find what would stop a run on this machine, and how to fix it", doctorCommand},
		{"init [--user]", "write a commented config file", initCommand},
	}},
	{"In the morning", []command{
		{"report [ID] [--json | --markdown]", "show what a run came to, or a line for each of last night's", reportCommand},
		{"diff ID [flags] [PATH...]", "show what a run has changed, as a patch", diffCommand},
		{"publish ID [--pr] [flags]", "push a run's work as a branch, and open a pull request", publishCommand},
		{"merge [flags] ID...", "land several runs on one branch, and prove them together", mergeCommand},
		{"resume ID [flags] [FOLLOW-UP]", "go on with a run, or give a finished one more to do", resumeCommand},
		{"restore ID --round N", "take a run's workspace back to an earlier round; this can be undone", restoreCommand},
	}},
	{"While it runs", []command{
		{"list [--json] [--all]", "list runs, newest first", listCommand},
		{"status ID [--json]", "show where a run stands", statusCommand},
		{"logs ID [-f] [-v]", "show what a run has done", logsCommand},
		{"tell ID TEXT", "give an instruction that every role sees from now on", tellCommand},
		{"answer ID [--gate G] [--deny] [TEXT]", "answer the gate that a run is waiting at", answerCommand},
		{"stop ID", "end a run gracefully, keeping its work", stopCommand},
		{"abort ID", "end a run at once, keeping its work", abortCommand},
		{"serve [flags]", "serve the dashboard, and look after every run", serveCommand},
	}},
	{"More", []command{
		{"archive ID [--undo]", "keep a run out of lists and reports, and delete nothing", archiveCommand},
		{"rm ID... [--force]", "delete runs, with their clones and checkpoints", rmCommand},
		{"prune --older-than DURATION [flags]", "delete old runs", pruneCommand},
		{"policy check [flags] -- COMMAND", "show whether an agent could run a command, without running it", policyCommand},
		{"completion bash|zsh|fish|powershell", "print a script that completes commands, flags, run ids and agents", completionCommand},
		{"version", "print the version", versionCommand},
	}},
}

func init() { cobra.EnableCommandSorting = false }

func (a *app) newRoot() *cobra.Command {
	// The root parses no flags, so that a mistyped command is what gets named.
	root := &cobra.Command{
		Use: "vigil", Args: cobra.ArbitraryArgs, DisableFlagParsing: true, SilenceErrors: true, SilenceUsage: true,
		RunE: func(root *cobra.Command, args []string) error { return unknownCommand(root, args[0]) },
	}
	a.root = root
	root.SetOut(a.stdout)
	root.SetFlagErrorFunc(flagError)
	root.SetHelpFunc(func(c *cobra.Command, _ []string) { a.showHelp(c) })
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, group := range commandGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, c := range group.commands {
			root.AddCommand(a.newCommand(c, group.title))
		}
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.RunE = func(_ *cobra.Command, args []string) error {
		topic, _, _ := root.Find(args)
		if topic == root && len(args) > 0 {
			return unknownCommand(root, args[0])
		}
		return topic.Help()
	}
	return root
}

func (a *app) newCommand(c command, group string) *cobra.Command {
	built := &cobra.Command{Use: c.use, Short: c.summary, GroupID: group}
	built.Flags().SortFlags = false
	do := c.setUp(a, built.Flags())
	built.RunE = func(_ *cobra.Command, args []string) error {
		if !strings.Contains(c.use, " ") && len(args) > 0 {
			return usagef("%s takes no arguments", c.use)
		}
		if err := pastedFlag(built.Flags()); err != nil {
			return err
		}
		return do(args)
	}
	a.addCompletion(built)
	return built
}
