package script

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

// expansion gathers the fields of one word. The library's own cannot
// leave a value unknown, nor be stopped when a value grows.
type expansion struct {
	r      *reader
	sc     *scope
	split  bool
	fields []string
	open   bool
	field  strings.Builder
}

// The characters that a backslash escapes, within double quotes and in a here-document.
const (
	inQuotes   = "\"\\$`"
	inDocument = "\\$`"
)

func (r *reader) fields(sc *scope, words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		for _, variant := range r.braces(word) {
			e := &expansion{r: r, sc: sc, split: true}
			e.parts(variant.Parts, "")
			e.end()
			fields = append(fields, e.fields...)
		}
	}
	return fields
}

// literal expands a word as in an assignment, without splitting it.
func (r *reader) literal(sc *scope, word *syntax.Word) string { return r.joined(sc, word, "") }

func (r *reader) joined(sc *scope, word *syntax.Word, escapes string) string {
	if word == nil {
		return ""
	}
	e := &expansion{r: r, sc: sc}
	e.parts(word.Parts, escapes)
	e.end()
	return strings.Join(e.fields, " ")
}

func (r *reader) document(sc *scope, redirect *syntax.Redirect) string {
	if end := redirect.Word.Lit(); redirect.Hdoc != nil && (end == "" || strings.Contains(end, `\`)) {
		return redirect.Hdoc.Lit()
	}
	return r.joined(sc, redirect.Hdoc, inDocument)
}

func (r *reader) braces(word *syntax.Word) (variants []*syntax.Word) {
	const mostBraces, mostVariants = 32, 256
	if word == nil || !r.spendWork("") {
		return nil
	}
	opened := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(lit.Value, "{")
		}
	}
	if opened > mostBraces {
		r.fail(ErrTooComplex)
		return nil
	}
	split := *word
	if opened == 0 || !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	onlyCounts := !slices.ContainsFunc(split.Parts, func(part syntax.WordPart) bool {
		brace, ok := part.(*syntax.BraceExp)
		return ok && !brace.Sequence
	})
	for variant, err := range expand.BracesSeq(&expand.Config{}, &split) {
		if err != nil || len(variants) == mostVariants {
			if !onlyCounts {
				r.fail(ErrTooComplex)
			}
			return append(variants, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: Unknown}}})
		}
		variants = append(variants, variant)
	}
	return variants
}

func (e *expansion) add(text string) {
	e.open = true
	if e.r.spendWork(text) {
		e.field.WriteString(text)
	}
}

func (e *expansion) end() {
	if e.open {
		e.fields = append(e.fields, e.field.String())
	}
	e.open = false
	e.field.Reset()
}

// result adds the result of an expansion, which is split into fields unless it is quoted.
func (e *expansion) result(text string, quoted bool) {
	if quoted || !e.split {
		e.add(text)
		return
	}
	for text != "" && e.r.spendWork("") {
		at := strings.IndexAny(text, " \t\n")
		if at < 0 {
			e.add(text)
			return
		}
		if at > 0 {
			e.add(text[:at])
		}
		e.end()
		text = text[at+1:]
	}
}

// parts expands the parts of a word. They are quoted if escapes is set.
func (e *expansion) parts(parts []syntax.WordPart, escapes string) {
	quoted := escapes != ""
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if !quoted && !e.open {
				text = e.tilde(text, i == len(parts)-1)
			}
			if text != "" {
				e.add(unescape(text, escapes))
			}
		case *syntax.SglQuoted:
			if p.Dollar {
				e.add(unescapeC(p.Value))
			} else {
				e.add(p.Value)
			}
		case *syntax.DblQuoted:
			e.open = e.open || len(p.Parts) == 0
			e.parts(p.Parts, inQuotes)
		case *syntax.ParamExp:
			for n, value := range e.r.parameter(e.sc, p) {
				if n > 0 {
					e.end()
				}
				e.result(value, quoted)
			}
		case *syntax.CmdSubst:
			e.result(strings.TrimRight(e.r.stmts(e.sc.child(), p.Stmts, ""), "\n"), quoted)
		case *syntax.ProcSubst:
			out := e.r.stmts(e.sc.child(), p.Stmts, "")
			name := "/dev/fd/" + strconv.Itoa(len(e.r.files)+10)
			e.r.write(name, out)
			e.add(name)
		case *syntax.ExtGlob:
			e.extendedGlob(p)
		default:
			e.r.within(e.sc, p)
			e.add(Unknown)
		}
	}
}

func (e *expansion) extendedGlob(glob *syntax.ExtGlob) {
	if glob.Op == syntax.GlobExcept {
		e.add("*")
	} else {
		e.add(Unknown)
	}
}

// tilde expands a leading ~, also after name=, and returns the rest.
func (e *expansion) tilde(text string, last bool) string {
	name, value, assigns := strings.Cut(text, "=")
	prefix := name + "="
	if !assigns || !syntax.ValidName(name) {
		prefix, value = "", text
	}
	user, _, hasSlash := strings.Cut(value, "/")
	if !strings.HasPrefix(user, "~") || (!hasSlash && !last) {
		return text
	}
	dir := "/home/" + user[1:]
	if variable, ok := map[string]string{"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}[user]; ok {
		dir = e.r.value(e.sc, variable)
	}
	e.add(prefix + dir)
	return value[len(user):]
}

func unescape(text, escapes string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapes == "" || strings.IndexByte(escapes, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// Quote writes an argv as a text that means the same.
func Quote(words []string, dialect Dialect) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if dialect == PowerShell {
			word = typography.Replace(word)
		}
		switch {
		case dialect == Posix:
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		case dialect == Cmd && (word == "" || strings.ContainsAny(word, " \t\r\n\"&|<>()^,;")):
			// No quoting keeps a line break from ending a command of cmd's.
			word = `"` + strings.NewReplacer(`"`, `""`, "\r", " ", "\n", " ").Replace(word) + `"`
		case dialect == PowerShell && (word == "" || strings.ContainsAny(word, " \t\r\n&|<>(){}@#$`'\",;")):
			word = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		}
		quoted[i] = word
	}
	if dialect == PowerShell && strings.HasPrefix(argv.At(quoted, 0), "'") {
		return "& " + strings.Join(quoted, " ")
	}
	return strings.Join(quoted, " ")
}
