package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// ProjectRule begins the id of a rule from a project's file. Such a rule stands
// outside the order of first match: it counts only where it is the stricter.
const ProjectRule = "project:"

// rules gives the first of the user's rules that matches, and the strictest of the project's.
func (ev *evaluator) rules(a action) (own, project Verdict) {
	for _, r := range ev.Policy.Rules {
		fromProject := strings.HasPrefix(r.ID, ProjectRule)
		switch {
		case !fromProject && own.decided(), !ev.applies(r, a):
		case !fromProject:
			own = ev.ruleVerdict(r, a)
		case r.Decision != settings.Allow:
			project = stricter(project, ev.ruleVerdict(r, a))
		}
	}
	return own, project
}

// AdmitsRemoteWrites reports whether the mode or one of the user's rules could let a push or a gh write through.
func AdmitsRemoteWrites(mode settings.Mode, p settings.Policy) bool {
	return mode == settings.FullAccess || slices.ContainsFunc(p.Rules, func(r settings.Rule) bool {
		if r.Decision == settings.Deny || strings.HasPrefix(r.ID, ProjectRule) {
			return false
		}
		words := strings.Fields(strings.TrimSuffix(r.Command, ":*"))
		if len(words) == 0 {
			return r.Path == "" && (strings.EqualFold(r.Tool, string(episode.ShellTool)) || wildcard(strings.ToLower(r.Tool), "bash"))
		}
		program := path.Base(words[0])
		coversPush := wildcard(program, "git") && (len(words) == 1 || slices.ContainsFunc(words[1:], func(word string) bool { return wildcard(word, "push") }))
		return wildcard(program, "gh") || coversPush
	})
}

func (ev *evaluator) ruleVerdict(r settings.Rule, a action) Verdict {
	what := ev.use.Name
	if a.Program != "" {
		what = a.Program + " " + strings.Join(a.Args, " ")
	} else if len(a.effects) > 0 {
		what += " on " + a.effects[0].path
	}
	subject := "The rule " + forMessage(r.ID) + " under [[policy.rules]] "
	what = "`" + forMessage(strings.TrimSpace(what)) + "`"
	switch r.Decision {
	case settings.Allow:
		return Verdict{r.Decision, rulePrefix + r.ID, subject + "allows " + what + "."}
	case settings.Ask:
		return Verdict{r.Decision, rulePrefix + r.ID, subject + "wants the operator's approval for " + what + "."}
	}
	return Verdict{settings.Deny, rulePrefix + r.ID, subject + "denies " + what + "; go on without it."}
}

// applies reads an allow rule narrowly and any other widely, so that doubt never loosens.
func (ev *evaluator) applies(r settings.Rule, a action) bool {
	allows, effects := r.Decision == settings.Allow, a.effects
	switch kind := episode.ToolKind(strings.ToLower(r.Tool)); {
	case r.Tool == "", kind == ev.use.Kind, wildcard(string(kind), strings.ToLower(ev.use.Name)):
	case !allows && ev.use.Kind == episode.ShellTool && wildcard(string(kind), "bash"):
		// Which shell a CLI has on Windows is not the user's choice.
	case !allows && r.Path != "" && ev.use.Kind == episode.ShellTool && (kind == episode.ReadTool || kind == episode.WriteTool):
		effects = slices.DeleteFunc(slices.Clone(effects), func(e effect) bool { return e.changes() != (kind == episode.WriteTool) })
	default:
		return false
	}
	if r.Command != "" && !commandMatches(r.Command, a.Command, allows) {
		return false
	}
	if r.Path == "" {
		return true
	}
	globs := ev.pathGlobs(r.Path)
	covers := func(name string) bool {
		parts := strings.Split(name, "/")
		return slices.ContainsFunc(globs, func(glob []string) bool {
			// Where the file system ignores case, .ENV is .env.
			return sequenceMatches(glob, parts, "**") || ((!allows || script.OnDrive(name)) && sequenceMatches(lowered(glob), lowered(parts), "**"))
		})
	}
	if allows {
		onlyByPath := ev.use.Kind == episode.ShellTool && r.Command == ""
		// What a command changes must be covered. It is no ground to allow a command that it names a path.
		if onlyByPath || slices.ContainsFunc(effects, effect.changes) {
			effects = slices.DeleteFunc(slices.Clone(effects), func(e effect) bool { return !e.changes() })
		}
		return len(effects) > 0 && !slices.ContainsFunc(effects, func(e effect) bool { return !covers(e.real) })
	}
	return slices.ContainsFunc(effects, func(e effect) bool {
		return covers(e.path) || covers(e.real) || slices.ContainsFunc(ev.matches(e.path), covers) ||
			(e.changesTree() && slices.ContainsFunc(globs, func(glob []string) bool { return holds(e.path, fixedPart(glob)) }))
	})
}

// pathGlobs gives the parts of a rule's path, once for each spelling of its fixed part.
func (ev *evaluator) pathGlobs(pattern string) (globs [][]string) {
	if script.OnDrive(ev.Workspace) {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
	}
	switch {
	case pattern == "~", strings.HasPrefix(pattern, "~/"):
		pattern = ev.Home + pattern[1:]
	case !strings.Contains(pattern, "/"), strings.HasPrefix(pattern, "**/"):
		return [][]string{strings.Split(path.Join("**", pattern), "/")}
	}
	pattern = script.Abs(ev.Workspace, pattern, Posix)
	fixed := fixedPart(strings.Split(pattern, "/"))
	for _, spelling := range ev.spellings(fixed) {
		globs = append(globs, strings.Split(strings.TrimSuffix(spelling+pattern[len(fixed):], "/"), "/"))
	}
	return globs
}

func fixedPart(glob []string) string {
	if at := slices.IndexFunc(glob, func(part string) bool { return strings.ContainsAny(part, "*?") }); at >= 0 {
		glob = glob[:at]
	}
	return strings.Join(glob, "/")
}

func commandMatches(pattern string, c script.Command, allows bool) bool {
	want := strings.Fields(strings.TrimSuffix(pattern, ":*"))
	if c.Program == "" || len(want) == 0 {
		return false
	}
	programs := []string{c.Program}
	// A program in the workspace does not borrow the permission of its namesake.
	if !allows || path.IsAbs(c.Program) || !strings.ContainsAny(c.Program, `/\`) {
		programs = append(programs, c.Name)
	}
	if c.Dialect != Posix {
		want, c.Args = lowered(want), lowered(c.Args)
		programs = lowered(programs)
	}
	forms := [][]string{c.Args}
	if words, _ := c.Git(); words != nil {
		forms = append(forms, words)
	}
	for _, program := range programs {
		for _, args := range forms {
			matchesLoosely := !allows && wildcard(want[0], program) && looselyMatches(want[1:], args)
			if sequenceMatches(want, slices.Concat([]string{program}, args), "*") || matchesLoosely {
				return true
			}
		}
	}
	return false
}

// looselyMatches finds the pattern's options anywhere, and passes over other options and their values.
func looselyMatches(pattern, args []string) bool {
	given := argv.Parse(args, "")
	var words []string
	for _, word := range pattern {
		switch {
		case !strings.HasPrefix(word, "-"):
			words = append(words, word)
		case slices.ContainsFunc(args, func(arg string) bool { return wildcard(word, arg) || strings.HasPrefix(arg, word+"=") }):
		case strings.HasPrefix(word, "--"), strings.ContainsFunc(word[1:], func(letter rune) bool { return !given.Has("-" + string(letter)) }):
			return false
		}
	}
	for i, arg := range args {
		before := argv.At(args, i-1)
		switch {
		case len(words) == 0, strings.HasPrefix(arg, "-"):
		case wildcard(words[0], arg):
			words = words[1:]
		case !strings.HasPrefix(before, "-") || strings.Contains(before, "="):
			return false
		}
	}
	return len(words) == 0
}

// sequenceMatches reports whether items begin with what pattern describes, where gap stands for any number of them.
func sequenceMatches(pattern, items []string, gap string) bool {
	return matchWithGaps(append(slices.Clip(pattern), gap), items, gap, wildcard)
}

// wildcard matches text in which * stands for any characters and ? for one.
func wildcard(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == text
	}
	return matchWithGaps([]rune(pattern), []rune(text), '*', func(p, t rune) bool { return p == '?' || p == t })
}

func matchWithGaps[T comparable](pattern, items []T, gap T, same func(p, item T) bool) bool {
	return match.Wildcard(len(pattern), len(items), func(p int) bool { return pattern[p] == gap }, func(p, i int) bool { return same(pattern[p], items[i]) })
}
