package runtree

import (
	"bytes"
	"fmt"
	"hash/crc32"
)

const (
	outlineFile = "outline.bin"
	// maxOutlineSize is that of some 50,000 rounds.
	maxOutlineSize = 64 << 20
)

// StoreOutline keeps what a viewer has worked out from the run as it stood at a
// stamp. It is a cache that no decision rests on, so failure is ignored.
func (r *Run) StoreOutline(at Stamp, viewer string, outline []byte) {
	_ = r.dir.WriteCache(outlineFile, append(r.outlineSeal(at, viewer, outline), outline...))
}

// Outline is what the same viewer stored at the same stamp, if that is whole.
func (r *Run) Outline(at Stamp, viewer string) (outline []byte, found bool) {
	data, err := r.dir.ReadFile(outlineFile, maxOutlineSize)
	end := bytes.IndexByte(data, '\n') + 1
	if err != nil || !bytes.Equal(data[:end], r.outlineSeal(at, viewer, data[end:])) {
		return nil, false
	}
	return data[end:], true
}

// outlineSeal covers the path, as a copy of a run has another id.
func (r *Run) outlineSeal(at Stamp, viewer string, outline []byte) []byte {
	return fmt.Appendf(nil, "%s %08x\n", pathKey(fmt.Sprint(r.Path(), at, viewer)), crc32.ChecksumIEEE(outline))
}
