package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/text/docstest"
)

func TestTheAPIReferenceHasEverySetting(t *testing.T) {
	types := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Slice: "array of strings",
		reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
	}
	rows := [][]string{{"Field", "Type", "Flag"}}
	for _, option := range RunOptions() {
		field, flag := option.Field, string(option.Flag)
		// A setting that every role has gets one row.
		if option.role != "" && strings.HasPrefix(flag, option.role) {
			field, flag = strings.Replace(field, option.role, "ROLE", 1), strings.Replace(flag, option.role, "ROLE", 1)
		}
		jsonType, named := types[option.Type.Kind()]
		if !named {
			t.Fatalf("name the JSON type of %s in this test, for the manual", field)
		}
		row := []string{"`" + field + "`", jsonType, "`--" + flag + "`"}
		if !slices.ContainsFunc(rows, func(earlier []string) bool { return slices.Equal(earlier, row) }) {
			rows = append(rows, row)
		}
	}
	docstest.Part(t, "../../docs/reference/api.md", "settings", docstest.Table(rows))
}
