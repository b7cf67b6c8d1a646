package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/constant"
	"go/parser"
	gotoken "go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/report"
	"github.com/vigil/vigil/runtree/view"
)

const (
	schemaFile = "../web/api.schema.json"
	modulePath = "github.com/vigil/vigil/"
)

var update = flag.Bool("update", false, "rewrite "+schemaFile)

// The bodies of responses and stream events, and those of requests. The types inside them need no entry.
var (
	responseBodies = []any{
		serverJSON{}, optionsJSON{}, errorJSON{}, view.Summary{}, removedJSON{}, runJSON{}, createdJSON{}, eventJSON{}, stepJSON{},
		timelineJSON{}, roundHead{}, roundJSON{}, diffJSON{}, fileJSON{}, textJSON{}, report.Night{}, decidedJSON{}, spendingJSON{},
	}
	requestBodies = []any{settingsRequest{}, createRequest{}, resumeRequest{}, answerRequest{}, tellRequest{}, publishRequest{}, restoreRequest{}, archiveRequest{}}
)

// schemaNames names the types whose Go names would clash, or would be unclear without their packages.
var schemaNames = map[reflect.Type]string{
	reflect.TypeFor[errorJSON]():         "ErrorBody",
	reflect.TypeFor[eventJSON]():         "RunEvent",
	reflect.TypeFor[fileJSON]():          "StoredFile",
	reflect.TypeFor[textJSON]():          "FileText",
	reflect.TypeFor[settingsRequest]():   "Settings",
	reflect.TypeFor[checkpoint.Mode]():   "FileMode",
	reflect.TypeFor[testchange.Kind]():   "TestChange",
	reflect.TypeFor[state.Outcome]():     "FeedbackOutcome",
	reflect.TypeFor[state.Step]():        "PlannedStep",
	reflect.TypeFor[state.Requirement](): "PlannedRequirement",
	reflect.TypeFor[view.CheckDetail]():  "LatestCheck",
	reflect.TypeFor[view.UsageDetail]():  "TotalUsage",
	reflect.TypeFor[report.Report]():     "Report",
	reflect.TypeFor[report.Night]():      "Night",
}

// The page's TypeScript types are generated from the schema, and scripts/web.sh checks that second step.
func TestThePageHasTheCurrentSchema(t *testing.T) {
	want, err := json.MarshalIndent(apiSchema(t), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		t.Error("web/api.schema.json is stale: run 'npm run generate' in web/ and commit the result")
	}
}

// schemaBuilder adds what the reflector cannot see: the values of string types, and which fields may be null or missing.
type schemaBuilder struct {
	t           *testing.T
	definitions jsonschema.Definitions
	goTypes     map[string]reflect.Type
}

func apiSchema(t *testing.T) *jsonschema.Schema {
	b := schemaBuilder{t: t, definitions: jsonschema.Definitions{}, goTypes: map[string]reflect.Type{}}
	reflector := jsonschema.Reflector{Anonymous: true, AllowAdditionalProperties: true, Namer: b.name, Mapper: b.enum, AdditionalFields: settingsFields}
	// The root lists the bodies, as a TypeScript type is generated only for a definition that is referred to.
	bodies := jsonschema.NewProperties()
	for _, body := range slices.Concat(responseBodies, requestBodies) {
		schema := reflector.Reflect(body)
		bodies.Set(path.Base(schema.Ref), &jsonschema.Schema{Ref: schema.Ref})
		maps.Copy(b.definitions, schema.Definitions)
	}
	for name, definition := range b.definitions {
		if goType := b.goTypes[name]; goType.Kind() == reflect.Struct {
			b.refineFields(definition, goType)
		}
	}
	return &jsonschema.Schema{Version: jsonschema.Version, Title: "Bodies", Type: "object", Properties: bodies, Definitions: b.definitions}
}

// settingsFields gives settingsRequest the fields that it accepts, which come from the table of settings.
func settingsFields(goType reflect.Type) []reflect.StructField {
	if goType != reflect.TypeFor[settingsRequest]() {
		return nil
	}
	return optionsUnder("")
}

// optionsUnder has one optional field for each key that follows prefix in a path such as roles.auditor.model.
func optionsUnder(prefix string) (fields []reflect.StructField) {
	seen := map[string]bool{}
	for _, option := range config.RunOptions() {
		rest, isUnder := strings.CutPrefix(option.Field, prefix)
		key, _, isObject := strings.Cut(rest, ".")
		if !isUnder || seen[key] {
			continue
		}
		seen[key] = true
		field := reflect.StructField{Name: strings.ToUpper(key), Type: option.Type, Tag: reflect.StructTag(`json:"` + key + `,omitempty"`)}
		if isObject {
			field.Type = reflect.StructOf(optionsUnder(prefix + key + "."))
		}
		fields = append(fields, field)
	}
	return fields
}

// name turns runJSON into Run, view.GateDetail into Gate, and report.File into ReportFile.
func (b schemaBuilder) name(goType reflect.Type) string {
	if !strings.HasPrefix(goType.PkgPath(), modulePath) {
		return ""
	}
	name := strings.TrimSuffix(strings.TrimSuffix(goType.Name(), "JSON"), "Detail")
	if path.Base(goType.PkgPath()) == "report" {
		name = "Report" + name
	}
	name = cmp.Or(schemaNames[goType], strings.ToUpper(name[:1])+name[1:])
	if other, taken := b.goTypes[name]; taken && other != goType {
		b.t.Fatalf("%v and %v would both be named %s; add one to schemaNames", other, goType, name)
	}
	b.goTypes[name] = goType
	return name
}

// enum describes one of our string types by its constants. For any other type it gives nil.
func (b schemaBuilder) enum(goType reflect.Type) *jsonschema.Schema {
	name := b.name(goType)
	if name == "" || goType.Kind() != reflect.String {
		return nil
	}
	if b.definitions[name] == nil {
		b.definitions[name] = &jsonschema.Schema{Type: "string", Enum: constantsOf(b.t, goType)}
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + name}
}

// refineFields follows encoding/json. A response has every field that cannot be omitted, and a nil pointer
// there is null. A request needs only the fields that are tagged as required.
func (b schemaBuilder) refineFields(object *jsonschema.Schema, goType reflect.Type) {
	isRequest := slices.ContainsFunc(requestBodies, func(body any) bool { return reflect.TypeOf(body) == goType })
	object.Required = nil
	for _, field := range reflect.VisibleFields(goType) {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		property, encoded := object.Properties.Get(key)
		if !encoded {
			continue
		}
		outer := goType.Field(field.Index[0])
		inEmbeddedPointer := outer.Anonymous && outer.Type.Kind() == reflect.Pointer
		required := !strings.Contains(options, "omit") && !inEmbeddedPointer
		if isRequest {
			required = field.Tag.Get("jsonschema") == "required"
		}
		if required {
			object.Required = append(object.Required, key)
		}
		switch kind := field.Type.Kind(); {
		case kind == reflect.Pointer && required:
			object.Properties.Set(key, &jsonschema.Schema{OneOf: []*jsonschema.Schema{property, {Type: "null"}}})
		case kind == reflect.Map && b.name(field.Type.Key()) != "":
			property.Properties = jsonschema.NewProperties()
			for _, mapKey := range constantsOf(b.t, field.Type.Key()) {
				property.Properties.Set(mapKey.(string), property.AdditionalProperties)
			}
			property.AdditionalProperties = nil
		}
	}
}

// constantsOf reads the values of a string type from its package's source, in alphabetical order.
// It leaves out the empty string, which stands for a field that is omitted.
func constantsOf(t *testing.T, goType reflect.Type) (values []any) {
	names, _ := filepath.Glob(filepath.Join("..", strings.TrimPrefix(goType.PkgPath(), modulePath), "*.go"))
	positions := gotoken.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	// The constants do not depend on imports, so those are not loaded and the errors about them are ignored.
	checker := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	pkg, _ := checker.Check(goType.PkgPath(), positions, files, nil)
	found := map[string]bool{}
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && c.Type() == pkg.Scope().Lookup(goType.Name()).Type() {
			found[constant.StringVal(c.Val())] = true
		}
	}
	delete(found, "")
	for _, value := range slices.Sorted(maps.Keys(found)) {
		values = append(values, value)
	}
	if values == nil {
		t.Fatalf("%v is in the API, but has no constants to list its values", goType)
	}
	return values
}
