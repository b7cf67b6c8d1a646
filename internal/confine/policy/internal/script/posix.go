package script

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

// shallowReader stops the parser, which recurses without limit, once the stack is deep.
// Counting brackets beforehand could not tell nesting from quoted data.
type shallowReader struct{ text *strings.Reader }

func (s shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 4000
	if resumed := int64(s.text.Len()) < s.text.Size(); resumed && s.text.Len() > 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrTooComplex
	}
	return s.text.Read(p)
}

func (r *reader) posix(sc *scope, text, input string) string {
	// A shell runs the statements that come before a syntax error. They are gathered
	// first, since a here-document is filled in only at the end of its line.
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(shallowReader{strings.NewReader(text)}) {
		if err != nil {
			r.fail(err)
		} else {
			stmts = append(stmts, stmt)
		}
	}
	return r.stmts(sc, stmts, input)
}

func (r *reader) stmts(sc *scope, stmts []*syntax.Stmt, input string) string {
	var out strings.Builder
	for _, stmt := range stmts {
		out.WriteString(r.stmt(sc, stmt, input))
	}
	return out.String()
}

func (r *reader) stmt(sc *scope, stmt *syntax.Stmt, input string) string {
	return r.nested(func() string {
		if stmt.Background {
			sc = sc.child()
			r.forks++
			defer func() { r.forks-- }()
		}
		file, kept := "", ""
		for _, redirect := range stmt.Redirs {
			if target := r.redirection(sc, redirect, &input); target != "" {
				file = Abs(sc.dir, target, Posix)
				if redirect.Op == syntax.AppOut {
					kept = r.files[file]
				}
			}
		}
		out := r.command(sc, stmt.Cmd, input)
		if file == "" {
			return out
		}
		r.write(file, kept+out)
		return ""
	})
}

// redirection updates the input, and returns the file that gets the standard output, if any.
func (r *reader) redirection(sc *scope, redirect *syntax.Redirect, input *string) string {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		*input = r.document(sc, redirect)
		return ""
	}
	if redirect.Op == syntax.WordHdoc {
		*input = r.literal(sc, redirect.Word) + "\n"
		return ""
	}
	name := strings.Join(r.fields(sc, redirect.Word), " ")
	switch {
	case redirect.Op == syntax.DplIn, redirect.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "":
	case redirect.Op == syntax.RdrIn:
		r.redirect(sc, Posix, name, "")
		*input = r.content(sc, name, *input)
	default:
		r.redirect(sc, Posix, "", name)
		if redirect.N == nil || redirect.N.Value == "1" {
			return name
		}
	}
	return ""
}

func (r *reader) command(sc *scope, command syntax.Command, input string) string {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return r.simple(sc, c, input)
	case *syntax.BinaryCmd:
		return r.chain(sc, c, input)
	case *syntax.Block:
		return r.stmts(sc, c.Stmts, input)
	case *syntax.Subshell:
		return r.stmts(sc.child(), c.Stmts, input)
	case *syntax.IfClause:
		out := ""
		for ; c != nil; c = c.Else {
			out += r.stmts(sc, c.Cond, input) + r.branch(sc, c.Then, input)
		}
		return out
	case *syntax.CaseClause:
		r.literal(sc, c.Word)
		for _, item := range c.Items {
			r.fields(sc, item.Patterns...)
			r.branch(sc, item.Stmts, input)
		}
		return Unknown
	case *syntax.WhileClause:
		return r.while(sc, c, input)
	case *syntax.ForClause:
		return r.loop(sc, c, input)
	case *syntax.FuncDecl:
		r.declare(sc, c)
	case *syntax.DeclClause:
		for _, assign := range c.Args {
			r.assign(sc, assign)
		}
	default:
		r.within(sc, c)
	}
	return ""
}

// within reads the commands inside a node that is not itself followed, such as a test or arithmetic.
func (r *reader) within(sc *scope, root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		stmt, isStmt := node.(*syntax.Stmt)
		if isStmt {
			r.stmt(sc.child(), stmt, "")
		}
		return !isStmt && (node == nil || r.spendWork(""))
	})
}

func (r *reader) branch(sc *scope, stmts []*syntax.Stmt, input string) string {
	r.branches++
	defer func() { r.branches-- }()
	return r.stmts(sc, stmts, input)
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// chain reads a pipeline or a list. It is flattened first, so that length does not count as depth.
func (r *reader) chain(sc *scope, c *syntax.BinaryCmd, input string) string {
	links := []*syntax.Stmt{c.Y, c.X}
	for {
		first := links[len(links)-1]
		inner, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner) != isPipe(c) || len(first.Redirs) > 0 {
			break
		}
		links = append(links[:len(links)-1], inner.Y, inner.X)
	}
	slices.Reverse(links)
	if !isPipe(c) {
		return r.stmt(sc, links[0], input) + r.branch(sc, links[1:], input)
	}
	r.forks++
	defer func() { r.forks-- }()
	for _, link := range links {
		input = r.stmt(sc.child(), link, input)
	}
	return input
}

func (r *reader) while(sc *scope, c *syntax.WhileClause, input string) string {
	const mostLines = 50
	var out strings.Builder
	for _, line := range strings.SplitN(strings.TrimSpace(input), "\n", mostLines) {
		r.stmts(sc, c.Cond, line)
		out.WriteString(r.stmts(sc, c.Do, line))
	}
	return out.String()
}

func (r *reader) loop(sc *scope, c *syntax.ForClause, input string) string {
	words, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.within(sc, c.Loop)
		return r.branch(sc, c.Do, input)
	}
	items := r.fields(sc, words.Items...)
	if !words.InPos.IsValid() {
		items = argv.From(sc.args, 1)
	}
	if len(items) == 0 {
		items = []string{Unknown}
	}
	var out strings.Builder
	for i, item := range items {
		// One more turn of a counter tells nothing new.
		if n, err := strconv.Atoi(item); err == nil && n > 0 && i > 1 {
			continue
		}
		sc.set(words.Name.Value, item)
		out.WriteString(r.branch(sc, c.Do, input))
	}
	return out.String()
}

func (r *reader) simple(sc *scope, c *syntax.CallExpr, input string) string {
	words := r.fields(sc, c.Args...)
	if len(words) > 0 && len(c.Assigns) > 0 && !argv.In(words[0], "read cd eval") {
		sc = sc.child()
	}
	for _, assign := range c.Assigns {
		r.assign(sc, assign)
	}
	if len(words) == 0 {
		return ""
	}
	if alias, _ := sc.get(shellAlias + words[0]); len(alias) > 0 {
		inner := sc.child()
		inner.set(shellAlias + words[0])
		r.text(inner, alias[0]+" "+Quote(words[1:], Posix), Posix, input)
	}
	if f := sc.function(words[0]); f != nil {
		if out := r.invoke(sc, f, words, input); f.certain {
			return out
		}
	}
	return r.run(sc, words, Posix, input)
}

func (r *reader) assign(sc *scope, a *syntax.Assign) {
	if a.Index != nil {
		r.within(sc, a.Index)
	}
	if a.Name == nil {
		if name, value, ok := strings.Cut(r.literal(sc, a.Value), "="); ok {
			sc.set(name, value)
		}
		return
	}
	var values []string
	if a.Append || a.Index != nil {
		values, _ = r.variable(sc, a.Name.Value)
		values = slices.Clone(values)
		r.work += len(values) / bytesPerStep
	}
	switch {
	case a.Naked:
		return
	case a.Array != nil:
		for _, element := range a.Array.Elems {
			values = append(values, r.fields(sc, element.Value)...)
		}
	case a.Append && len(values) > 0:
		values[0] += r.literal(sc, a.Value)
		r.spendWork(values[0])
	default:
		values = append(values, r.literal(sc, a.Value))
	}
	sc.set(a.Name.Value, values...)
}
