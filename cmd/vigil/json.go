package main

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/vigil/vigil/internal/text/inert"
)

func (a *app) printJSON(value any) error {
	var document strings.Builder
	encoder := json.NewEncoder(&document)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(a.stdout, inert.JSON(document.String()))
	return err
}
