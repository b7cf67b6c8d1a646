package script

import (
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	// textTypes take only text, never a path to open.
	textTypes = "string regex text.regularexpressions.regex console convert math datetime guid uri io.path environment"
	// fileTypes stand for the file whose name is cast to them.
	fileTypes = "io.fileinfo io.directoryinfo io.streamreader io.streamwriter"
)

var (
	psStaticCall = match.Regexp(`^\[(?i:system\.)?([\w.]+)\]::(\w+)\(`)
	psCast       = match.Regexp(`^\[(?i:system\.)?([\w.]+)\]`)
	changesFile  = match.Regexp(`^(?:write|append|create|set)`)
	specialName  = match.Regexp(`\w+$`)

	// specialFolders gives the variable for each name that GetFolderPath takes.
	specialFolders = map[string]string{
		"localapplicationdata": "localappdata", "applicationdata": "appdata", "commonapplicationdata": "programdata",
		"userprofile": "userprofile", "windows": "windir", "programfiles": "programfiles",
	}
)

// typed reads what begins with a type in brackets: a call of a static method, or a cast.
func (p *powerShell) typed() string {
	if call := p.match(psStaticCall()); call != nil {
		return p.members(p.staticCall(typeName(call[1]), strings.ToLower(call[2]), p.arguments()))
	}
	cast := p.match(psCast())
	if cast == nil {
		return p.next()
	}
	operand := cursor{strings.TrimLeft(p.rest, " \t")}
	if !operand.at(`'"$([`) {
		return cast[0]
	}
	p.cursor = operand
	value := p.r.nested(func() string { return p.piece(true) })
	if argv.In(typeName(cast[1]), fileTypes) {
		p.as("Get-Item", value)
	}
	return value
}

// typeName puts back the namespace that "using namespace System.IO" lets a script leave out.
func typeName(written string) string {
	name := strings.ToLower(written)
	if argv.In("io."+name, fileTypes+" io.file io.directory io.path io.filestream") {
		return "io." + name
	}
	return name
}

func (p *powerShell) arguments() []string { return strings.Split(p.group(')', false), "\n") }

// as records the cmdlet that does what a method does.
func (p *powerShell) as(cmdlet string, args ...string) {
	p.r.run(p.sc, append([]string{cmdlet}, args...), PowerShell, "")
}

func (p *powerShell) staticCall(class, method string, args []string) string {
	first := args[0]
	switch class + "::" + method {
	case "io.path::combine", "io.path::join":
		return combined(args)
	case "io.path::getfullpath":
		return first
	case "io.path::gettemppath":
		return p.r.windowsValue(p.sc, "temp") + `\`
	case "string::concat":
		return strings.Join(args, "")
	case "environment::getenvironmentvariable":
		return p.r.windowsValue(p.sc, first)
	case "environment::expandenvironmentvariables":
		return (&batch{cursor: cursor{`"` + first + `"`}, r: p.r, sc: p.sc}).word()
	case "environment::getfolderpath":
		if variable, ok := specialFolders[strings.ToLower(specialName().FindString(first))]; ok {
			return p.r.windowsValue(p.sc, variable)
		}
	case "io.file::delete", "io.directory::delete":
		if argv.At(args, 1) == "true" {
			p.as("Remove-Item", "-Recurse", first)
		} else {
			p.as("Remove-Item", first)
		}
	case "io.file::copy":
		p.as("Copy-Item", first, argv.At(args, 1))
	case "io.file::move", "io.file::replace", "io.directory::move":
		p.as("Move-Item", first, argv.At(args, 1))
	case "io.streamwriter::new", "io.file::openwrite", "io.directory::createdirectory":
		p.as("Set-Content", first)
	default:
		if class == "io.file" && changesFile().MatchString(method) {
			p.as("Set-Content", first)
		} else if !argv.In(class, textTypes) {
			p.as("Get-Item", args...)
		}
	}
	return Unknown
}

// combined joins paths as .NET does, where an absolute one starts anew.
func combined(parts []string) string {
	from := 0
	for i, part := range parts {
		if OnDrive(part) {
			from = i
		}
	}
	return strings.Join(parts[from:], `\`)
}

// fileMethod reads the arguments of an object's method, if it is one that commonly takes a path.
func (p *powerShell) fileMethod(name string) {
	switch {
	case argv.In(name, "load uploadfile openread copyto moveto") && p.take("("):
		p.as("Get-Item", p.arguments()...)
	case argv.In(name, "save downloadfile") && p.take("("):
		args := p.arguments()
		if name == "downloadfile" {
			p.as("Get-Item", args[0])
			args = argv.From(args, 1)
		}
		p.as("Set-Content", argv.At(args, 0))
	}
}
