// Package decode holds what the adapters' decoders have in common.
package decode

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/vigil/vigil/internal/model/episode"
)

// JSON reports whether data is JSON. A field of an unexpected type is skipped,
// as one name can have different shapes in different records.
func JSON(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	return err == nil || errors.As(err, new(*json.UnmarshalTypeError))
}

// Subject picks, from a tool call's input, what a person wants to see of it.
func Subject(input json.RawMessage) string {
	var in struct {
		Command, FilePath, Pattern, Skill, Path, Name, Query, URL, Prompt string
		File                                                              string `json:"file_path"`
		Notebook                                                          string `json:"notebook_path"`
		Dir                                                               string `json:"dir_path"`
	}
	JSON(input, &in)
	return cmp.Or(in.Command, in.File, in.FilePath, in.Notebook, in.Pattern, in.Skill, in.Path, in.Dir, in.Name, in.Query, in.URL, in.Prompt)
}

// UsageStep reports an episode's running total.
func UsageStep(total episode.Usage) episode.Step {
	return episode.Step{Kind: episode.UsageStep, Usage: &total}
}
