// Package mask hides known secret values in text, as they are and as JSON
// escapes them, however the text is cut into writes. Valid JSON stays valid.
// A value that has been encoded in another way, or cut up, is not recognised.
package mask

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
)

// Masker is safe for concurrent use. A nil Masker hides nothing.
type Masker struct {
	// byFirstByte holds the forms, longest first.
	byFirstByte [256][]form
}

// New ignores values too short to be told from ordinary text.
func New(secrets []string) *Masker {
	var all []form
	for _, secret := range secrets {
		all = append(all, formsOf(secret)...)
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortFunc(all, func(a, b form) int {
		return cmp.Or(len(b.text)-len(a.text), bytes.Compare(a.text, b.text), strings.Compare(a.preview, b.preview))
	})
	m := &Masker{}
	for _, f := range slices.CompactFunc(all, func(a, b form) bool { return bytes.Equal(a.text, b.text) }) {
		m.byFirstByte[f.text[0]] = append(m.byFirstByte[f.text[0]], f)
	}
	return m
}

// String masks a whole text.
func (m *Masker) String(text string) string {
	if m == nil {
		return text
	}
	return string(m.Bytes([]byte(text)))
}

// Bytes masks a whole text, and leaves its argument as it is.
func (m *Masker) Bytes(text []byte) []byte {
	if m == nil || len(text) == 0 {
		return text
	}
	s := scanner{masker: m}
	out, _ := s.scan(make([]byte, 0, len(text)), text, true)
	return out
}

// Finds reports whether a stream holds a secret.
func (m *Masker) Finds(text io.Reader) (bool, error) {
	w := &writer{to: io.Discard, scanner: scanner{masker: m}}
	_, err := io.Copy(w, text)
	err = cmp.Or(err, w.Close())
	return w.scanner.found, err
}

// Writer masks a stream. It holds back only an ending that could be the start of
// a secret, which never has a newline in it. Close writes that out, and leaves to open.
func (m *Masker) Writer(to io.Writer) io.WriteCloser {
	return &writer{to: to, scanner: scanner{masker: m}}
}

type writer struct {
	to        io.Writer
	scanner   scanner
	held, out []byte
}

func (w *writer) Write(data []byte) (int, error) {
	if w.scanner.masker == nil {
		return w.to.Write(data)
	}
	w.held = append(w.held, data...)
	if err := w.flush(false); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (w *writer) Close() error { return w.flush(true) }

func (w *writer) flush(last bool) error {
	var rest []byte
	w.out, rest = w.scanner.scan(w.out[:0], w.held, last)
	w.held = append(w.held[:0], rest...)
	if len(w.out) == 0 {
		return nil
	}
	_, err := w.to.Write(w.out)
	return err
}
