package shell

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/vigil/vigil/internal/text/match"
)

// UTF8Output is the PowerShell statement by which it reads and writes UTF-8, not the console's code page.
const UTF8Output = `try { [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new() } catch {}`

// preamble leaves $ErrorActionPreference alone, or a hook's "Write-Error why; exit 2" would exit with 1 and block nothing.
const preamble = `$ProgressPreference = 'SilentlyContinue'; try { if ($PSStyle) { $PSStyle.OutputRendering = 'PlainText' } } catch {}; ` + UTF8Output + "\n"

// compile makes a script of its own of the text, which may so begin with using or param.
// Its syntax errors would otherwise come in colour, before the preamble has run. A statement
// is added to note how the last one went, as a block's own status does not tell.
// A machine that is locked down to the constrained language lets only Invoke-Expression compile.
const compile = `$vigilNote = "` + "`n`n; `" + `$vigilSucceeded = ` + "`" + `$?"
$vigilFull = $ExecutionContext.SessionState.LanguageMode -eq 'FullLanguage'
$vigilBlock = { Invoke-Expression ($vigilText + $vigilNote); if (-not $? -and $null -eq $vigilSucceeded) { exit 1 } }
if ($vigilFull) { try {
	$vigilBlock = [scriptblock]::Create($vigilText)
	if ($vigilBlock.Ast.EndBlock.Unnamed) { $vigilBlock = [scriptblock]::Create($vigilText + $vigilNote) }
} catch { [Console]::Error.WriteLine($_.Exception.GetBaseException().Message); exit 1 } }
`

// flushOnExit stands in for Out-Default, which holds back a table and all after it, and drops
// them at an exit or throw. Under any other name it would capture the output of programs too.
// A finally block would not do, as inside try every error ends the script.
const flushOnExit = `if ($vigilFull -and $PSVersionTable.PSVersion -ge '7.3') { Invoke-Expression 'function Out-Default {
	begin { Remove-Item function:Out-Default; $out = { Out-Default }.GetSteppablePipeline(); $out.Begin($true) }
	process { $out.Process($_) }
	clean { $out.End() }
}' }
`

// trailer keeps a program's exit code, which PowerShell would turn into 0 or 1.
// It reports a missing program as a POSIX shell does, and so in any language.
const trailer = `Set-StrictMode -Off
if ($null -eq $vigilSucceeded) { $vigilSucceeded = $vigilReturned }
if (-not $vigilSucceeded -and $Error[0].Exception -is [Management.Automation.CommandNotFoundException] -and -not $Error[0].InvocationInfo.ScriptName) {
	[Console]::Error.WriteLine(%s + $Error[0].TargetObject + ': command not found'); exit 127
}
if ($LASTEXITCODE) { exit $LASTEXITCODE }
if (-not $vigilSucceeded) { exit 1 }
exit 0`

var namesInput = match.Regexp(`(?i)\$\{?input\b`)

func powerShellScript(name, text string) string {
	run, feed := ". $vigilBlock | Out-Default; $vigilReturned = $?", ""
	// PowerShell uses up stdin if a script names $input, and else leaves it to the programs.
	if namesInput().MatchString(text) {
		feed = "$input | "
	}
	// Write-Error quotes the line that called the text, unless that is the first.
	return "$vigilRun = { " + feed + run + " }\n" + preamble + "$vigilText = " + PowerShellString(text) + "\n" +
		compile + flushOnExit + feed + ". $vigilRun\n" + fmt.Sprintf(trailer, PowerShellString(name+": "))
}

// powerShellArgv admits local scripts, as npm and its like are scripts to PowerShell.
func powerShellArgv(program, script string) []string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(script)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return []string{
		program, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "RemoteSigned", "-OutputFormat", "Text",
		"-EncodedCommand", base64.StdEncoding.EncodeToString(encoded),
	}
}

// InSystemPowerShell is the argv that runs a script of vigil's own on Windows.
func InSystemPowerShell(env map[string]string, script string) []string {
	return powerShellArgv(systemPowerShell(env), preamble+script)
}

// PowerShell ends a string at a curly quote too.
var inQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

// PowerShellString writes text so that PowerShell takes it literally.
func PowerShellString(text string) string { return "'" + inQuotes.Replace(text) + "'" }

// PowerShellInvocation is the expression that runs argv. It has no dollar sign before
// a letter, which a CLI might fill in.
func PowerShellInvocation(argv []string) string {
	call := "&"
	for _, arg := range argv {
		call += " (" + strings.ReplaceAll(PowerShellString(arg), "$", "$'+'") + ")"
	}
	return call
}
