package modelserver

import (
	"encoding/json"
	"strings"
)

// texts reads content that the APIs give as a string or as a list of blocks.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*t = texts{text}
		return nil
	}
	var blocks []struct{ Text string }
	if err := json.Unmarshal(data, &blocks); err != nil {
		return err
	}
	for _, block := range blocks {
		*t = append(*t, block.Text)
	}
	return nil
}

func (t texts) String() string { return strings.Join(t, "\n") }
