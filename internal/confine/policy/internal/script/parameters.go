package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

// parameter expands $name, which gives several values only for "$@" and arrays.
func (r *reader) parameter(sc *scope, p *syntax.ParamExp) (values []string) {
	values = []string{Unknown}
	r.nested(func() string {
		if p.Param != nil {
			values = r.operate(sc, p)
		}
		return ""
	})
	return values
}

func (r *reader) operate(sc *scope, p *syntax.ParamExp) []string {
	values, known := r.lookUp(sc, p)
	empty := len(values) == 0 || (len(values) == 1 && values[0] == "")
	if p.Exp != nil {
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if fallback := r.literal(sc, p.Exp.Word); empty || (!known && fallback != "") {
				values = []string{fallback}
			}
			if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
				sc.set(p.Param.Value, values...)
			}
			return values
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
			r.literal(sc, p.Exp.Word)
			if empty {
				return []string{Unknown}
			}
			return values
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			if other := r.literal(sc, p.Exp.Word); !empty {
				return []string{other}
			}
			return []string{""}
		}
	}
	if p.Exp == nil && p.Repl == nil && p.Slice == nil && !p.Length {
		return values
	}
	r.within(sc, p)
	return []string{edited(p, strings.Join(values, " "))}
}

func (r *reader) lookUp(sc *scope, p *syntax.ParamExp) (values []string, known bool) {
	name := p.Param.Value
	if p.Excl {
		name = r.value(sc, name)
	}
	if n, err := strconv.Atoi(name); err == nil {
		if n >= len(sc.args) && argv.At(sc.args, len(sc.args)-1) == Unknown {
			return []string{Unknown}, false
		}
		return []string{argv.At(sc.args, n)}, argv.At(sc.args, n) != Unknown
	}
	if name == "@" || name == "*" {
		return argv.From(sc.args, 1), true
	}
	values, known = r.variable(sc, name)
	index := "0"
	if word, ok := p.Index.(*syntax.Word); ok {
		index = r.literal(sc, word)
	} else if p.Index != nil {
		r.within(sc, p.Index)
		index = Unknown
	}
	if index == "@" || index == "*" {
		return values, known
	}
	if n, err := strconv.Atoi(index); err == nil && (n == 0 || (n > 0 && n < len(values))) {
		return []string{argv.At(values, n)}, known
	}
	return []string{Unknown}, false
}

// edited applies an operator such as ${name%/}, if its operands are plain enough to be quick.
func edited(p *syntax.ParamExp, value string) string {
	const longest = 256
	if p.Excl || p.Index != nil || !syntax.ValidName(p.Param.Value) || strings.Contains(value, Unknown) ||
		len(value) > longest || p.End().Offset()-p.Pos().Offset() > longest {
		return Unknown
	}
	plain := p.Exp == nil || p.Exp.Op != syntax.OtherParamOps
	syntax.Walk(p, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.BinaryArithm, *syntax.ExtGlob:
			plain = plain && node == syntax.Node(p)
		}
		return plain
	})
	if !plain {
		return Unknown
	}
	config := &expand.Config{Env: expand.ListEnviron(p.Param.Value + "=" + value)}
	result, err := expand.Literal(config, &syntax.Word{Parts: []syntax.WordPart{p}})
	if err != nil {
		return Unknown
	}
	return result
}
