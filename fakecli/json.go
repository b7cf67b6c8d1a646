package fakecli

import (
	"encoding/json"
	"fmt"
	"strings"
)

// JSONf fills each %s of a JSON template with the JSON form of a value, so that
// the code that writes a wire format looks like that format.
func JSONf(template string, values ...any) json.RawMessage {
	var out []byte
	for _, value := range values {
		encoded, err := json.Marshal(value)
		before, after, found := strings.Cut(template, "%s")
		if err != nil || !found {
			panic(fmt.Sprintf("fakecli: cannot put %v in %s", value, template))
		}
		out, template = append(append(out, before...), encoded...), after
	}
	return append(out, template...)
}
