package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
)

const (
	npmVerbs       = "publish unpublish deprecate dist-tag:add dist-tag:rm owner:add owner:rm access:set access:grant access:revoke"
	containerVerbs = "push image:push manifest:push compose:push"
)

// publishers lists each program's subcommands that write to a remote. A colon joins two words.
var publishers = map[string]string{
	"npm": npmVerbs + " pub publi publis", "pnpm": npmVerbs + " recursive:publish", "yarn": npmVerbs + " npm:publish", "bun": "publish",
	"lerna": "publish", "changeset": "publish", "vsce": "publish", "deno": "publish", "jsr": "publish",
	"cargo": "publish yank", "gem": "push yank", "twine": "upload", "maturin": "publish upload",
	"poetry": "publish", "uv": "publish", "flit": "publish", "hatch": "publish", "pdm": "publish", "rye": "publish",
	"docker": containerVerbs, "podman": containerVerbs, "nerdctl": containerVerbs, "buildah": "push", "oras": "push", "helm": "push",
	"dotnet": "nuget:push nuget:delete", "nuget": "push delete", "choco": "push", "mix": "hex.publish", "pod": "trunk:push",
	"dart": "pub:publish", "flutter": "pub:publish", "cabal": "upload", "stack": "upload", "conan": "upload",
	"hg": "push", "jj": "git:push", "svn": "commit ci import", "hub": "pull-request fork create release:create",
}

// publisherOptions are those that take a value before a publisher's subcommand.
const publisherOptions = "--registry --prefix -w --workspace --filter -F -C --dir --cwd --directory --project --tag --access --otp " +
	"--userconfig --loglevel --config -Z --color --manifest-path --context -H --host -R --repository"

// remoteWrite names the command if it changes a remote repository or registry.
func remoteWrite(c script.Command) string {
	if g := gitOf(c); g.pushes() {
		return "git " + g.verb
	}
	dryRun := slices.Contains(c.Args, "--dry-run") && !slices.ContainsFunc(c.Args, func(arg string) bool {
		return arg == "--" || arg == "false" || (arg != "--dry-run" && strings.Contains(arg, "dry-run"))
	})
	honoursDryRun := dryRun && argv.In(c.Name, "npm pnpm bun cargo poetry uv deno jsr")
	asksForHelp := len(c.Args) <= 3 && slices.Contains(c.Args, "--help")
	if honoursDryRun || asksForHelp {
		return ""
	}
	switch c.Name {
	case "gh", "glab":
		return forgeWrite(c)
	case "mvn", "mvnw", "gradle", "gradlew", "sbt":
		for _, goal := range c.Args {
			task := goal[strings.LastIndex(goal, ":")+1:]
			deploys := argv.In(task, "deploy deploy-file perform") && strings.HasPrefix(c.Name, "mvn")
			publishes := strings.HasPrefix(task, "publish") && !strings.HasSuffix(task, "Local")
			if deploys || publishes {
				return c.Name + " " + goal
			}
		}
	case "semantic-release", "release-it":
		if options := argv.Parse(c.Args, ""); len(options.Operands) == 0 && !options.Has("-d --dry-run -v --version -h") {
			return c.Name
		}
	case "goreleaser":
		options := argv.Parse(c.Args, "--skip")
		local := options.Has("--snapshot --skip-publish") || strings.Contains(strings.Join(options.Values("--skip"), ","), "publish")
		if argv.In(argv.At(c.Args, 0), "release publish") && !local {
			return c.Name + " " + c.Args[0]
		}
	case "publish-module", "publish-script", "publish-psresource":
		return c.Program
	}
	if strings.HasPrefix(c.Name, "python") && path.Base(argv.At(c.Args, 0)) == "setup.py" && slices.Contains(c.Args, "upload") {
		return "setup.py upload"
	}
	verbs, ok := publishers[c.Name]
	if !ok {
		return ""
	}
	if verbs == containerVerbs && slices.Contains(c.Args, "--push") {
		return c.Name + " --push"
	}
	// Whether an option takes a value differs between programs, so both readings count.
	for _, valued := range []string{publisherOptions, ""} {
		words := argv.Parse(c.Args, valued).Operands
		if strings.HasPrefix(argv.At(words, 0), "+") {
			words = words[1:]
		} else if c.Name == "yarn" && argv.At(words, 0) == "workspace" {
			words = argv.From(words, 2)
		}
		if first := argv.At(words, 0); argv.In(first, verbs) {
			return c.Name + " " + first
		} else if argv.In(first+":"+argv.At(words, 1), verbs) {
			return c.Name + " " + first + " " + words[1]
		}
	}
	return ""
}

// forgeWrite lists what only reads, so that a verb that is new counts as a write.
func forgeWrite(c script.Command) string {
	const (
		fields = "-f -F --field --raw-field --input"
		groups = "pr mr issue release repo workflow run gist label variable secret cache project codespace " +
			"ssh-key gpg-key ruleset discussion ci snippet agent-task"
		readVerbs = "list ls view status diff checks checkout co clone download watch get check verify verify-asset " +
			"set-default gitignore license field-list item-list logs trace lint"
	)
	options := argv.Parse(c.Args, fields+" -X --method -R --repo -H --header --hostname -q --jq -t --template")
	group, verb := argv.At(options.Operands, 0), argv.At(options.Operands, 1)
	if argv.In(verb, "deploy-key autolink") {
		verb = argv.At(options.Operands, 2)
	}
	writes := argv.In(group, groups) && verb != "" && !argv.In(verb, readVerbs)
	if method := strings.ToUpper(options.Value("-X --method")); group == "api" {
		impliesPost := method == "" && options.Has(fields)
		unsafeMethod := method != "" && !argv.In(method, "GET HEAD OPTIONS")
		writes = impliesPost || unsafeMethod
		if verb == "graphql" {
			writes = options.Has("--input") || slices.ContainsFunc(options.Values(fields), func(field string) bool {
				query, ok := strings.CutPrefix(field, "query=")
				return ok && (strings.Contains(query, "mutation") || strings.HasPrefix(query, "@") || strings.HasPrefix(query, script.Unknown))
			})
		}
	}
	if writes {
		return c.Name + " " + group + " " + verb
	}
	return ""
}
