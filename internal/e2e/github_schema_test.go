//go:build unix && github

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// The mock GitHub answers only as GitHub's published schemas allow. Whatever they rule out is a panic here, and fails the test.

type object = map[string]any

func readSchema(name string) []byte {
	data, err := os.ReadFile(filepath.Join(os.Getenv("VIGIL_GITHUB_SCHEMAS"), name))
	if err != nil {
		panic("run these tests with scripts/github.sh: " + err.Error())
	}
	return data
}

var graphSchema = sync.OnceValue(func() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Input: string(readSchema("schema.graphql"))})
})

// missing is a field's value where GitHub would give null and an error.
type missing string

// execution answers one GraphQL request. A field is a value, or a function of its arguments. A list is paged if its type is a connection.
type execution struct {
	variables object
	pageSize  int
	errors    []object
}

func execute(root object, query string, variables object, pageSize int) object {
	document, invalid := gqlparser.LoadQueryWithRules(graphSchema(), query, nil)
	if invalid != nil {
		panic(fmt.Sprint(invalid, query))
	}
	values, err := validator.VariableValues(graphSchema(), document.Operations[0], variables)
	if err != nil {
		panic(err)
	}
	e := &execution{variables: values, pageSize: pageSize}
	answer := object{"data": e.selected(object{}, root, document.Operations[0].SelectionSet)}
	if e.errors != nil {
		answer["errors"] = e.errors
	}
	return answer
}

func (e *execution) selected(into, from object, selections ast.SelectionSet) object {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.FragmentSpread:
			e.selected(into, from, s.Definition.SelectionSet)
		case *ast.InlineFragment:
			if s.TypeCondition == from["__typename"] {
				e.selected(into, from, s.SelectionSet)
			}
		case *ast.Field:
			value, arguments := from[s.Name], s.ArgumentMap(e.variables)
			if resolve, isFunction := value.(func(object) any); isFunction {
				value = resolve(arguments)
			}
			if nodes, isList := value.([]object); isList && strings.HasSuffix(s.Definition.Type.Name(), "Connection") {
				value = e.page(nodes, arguments)
			}
			into[s.Alias] = e.complete(s, value)
		}
	}
	return into
}

func (e *execution) page(nodes []object, arguments object) object {
	first, _ := strconv.Atoi(fmt.Sprint(arguments["first"]))
	from, _ := strconv.Atoi(fmt.Sprint(arguments["after"]))
	if first < 1 || first > 100 {
		panic("a connection needs a first from 1 to 100")
	}
	to := min(from+min(first, e.pageSize), len(nodes))
	info := object{"hasNextPage": to < len(nodes)}
	if to > from {
		info["endCursor"] = strconv.Itoa(to)
	}
	return object{"nodes": nodes[from:to], "pageInfo": info, "totalCount": len(nodes)}
}

func (e *execution) complete(field *ast.Field, value any) any {
	kind := graphSchema().Types[field.Definition.Type.Name()]
	switch v := value.(type) {
	case missing:
		e.errors = append(e.errors, object{"type": "NOT_FOUND", "path": []string{field.Alias}, "message": v})
		return nil
	case nil:
		if field.Definition.Type.NonNull {
			panic("the mock lacks " + field.ObjectDefinition.Name + "." + field.Name)
		}
	case object:
		return e.selected(object{}, v, field.SelectionSet)
	case []object:
		items := []any{}
		for _, item := range v {
			items = append(items, e.complete(field, item))
		}
		return items
	case string:
		if kind.Kind == ast.Enum && kind.EnumValues.ForName(v) == nil {
			panic(v + " is no " + kind.Name)
		}
	}
	return value
}

var restSchema = sync.OnceValue(func() (document object) {
	if err := json.Unmarshal(readSchema("api.github.com.json"), &document); err != nil {
		panic(err)
	}
	return document
})

// dig follows a path through the OpenAPI document, and every reference on the way.
func dig(node any, path ...string) object {
	found, _ := node.(object)
	if ref, isRef := found["$ref"].(string); isRef {
		found = dig(restSchema(), strings.Split(ref, "/")[1:]...)
	}
	if len(path) == 0 {
		return found
	}
	return dig(found[path[0]], path[1:]...)
}

// restAnswer is an operation's answer, with every required field that is not given made up.
func restAnswer(method, path string, status int, given object) any {
	schema := dig(restSchema(), "paths", path, strings.ToLower(method), "responses", strconv.Itoa(status), "content", "application/json", "schema")
	if schema == nil {
		panic(fmt.Sprint("GitHub has no ", status, " for ", method, " ", path))
	}
	return conform(schema, given)
}

func conform(schema object, given any) any {
	choices, _ := schema["enum"].([]any)
	switch kind := schema["type"]; {
	case given == nil && schema["nullable"] == true:
		return nil
	case given == nil && choices != nil:
		return choices[0]
	case choices != nil && !slices.Contains(choices, given):
		panic(fmt.Sprint(given, " is none of ", choices))
	case kind == "array":
		items, _ := given.([]object)
		conformed := []any{}
		for _, item := range items {
			conformed = append(conformed, conform(dig(schema, "items"), item))
		}
		return conformed
	case kind == "object":
		fields, _ := given.(object)
		conformed := object{}
		required, _ := schema["required"].([]any)
		for _, name := range required {
			conformed[name.(string)] = conform(dig(schema, "properties", name.(string)), nil)
		}
		for name, value := range fields {
			if dig(schema, "properties", name) == nil {
				panic("GitHub sends no " + name + " in " + fmt.Sprint(schema["title"]))
			}
			conformed[name] = conform(dig(schema, "properties", name), value)
		}
		return conformed
	case given == nil:
		return object{"string": "", "integer": 0, "number": 0, "boolean": false}[fmt.Sprint(kind)]
	}
	return given
}
