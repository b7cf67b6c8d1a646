package clip

import "strings"

// Opening keeps the first Limit bytes that are written to it, and takes the rest without complaint.
type Opening struct {
	Limit int
	text  []byte
}

func (o *Opening) Write(data []byte) (int, error) {
	o.text = append(o.text, data[:min(len(data), o.Limit-len(o.text))]...)
	return len(data), nil
}

func (o *Opening) String() string { return strings.TrimSpace(string(o.text)) }
