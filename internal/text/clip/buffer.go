package clip

import (
	"fmt"
	"unicode/utf8"
)

// Buffer is a writer that keeps the first Head and the last Tail bytes of a
// stream of any length. Either may be zero.
type Buffer struct {
	Head, Tail int
	// Log, if set, gets the first LogLimit bytes as they arrive. Write fails only if Log does.
	Log      interface{ Write([]byte) (int, error) }
	LogLimit int64

	head, tail, room []byte
	size             int64
}

func (b *Buffer) Write(data []byte) (n int, err error) {
	if room := min(b.LogLimit-b.size, int64(len(data))); b.Log != nil && room > 0 {
		_, err = b.Log.Write(data[:room])
	}
	b.size += int64(len(data))
	toHead := min(len(data), b.Head-len(b.head))
	b.head = append(b.head, data[:toHead]...)
	b.keep(data[max(toHead, len(data)-b.Tail):])
	return len(data), err
}

// keep adds to the tail. Once that is full it slides within one array, so that a flood makes no garbage.
func (b *Buffer) keep(data []byte) {
	excess := max(len(b.tail)+len(data)-b.Tail, 0)
	if b.tail = b.tail[excess:]; excess > 0 && len(b.tail)+len(data) > cap(b.tail) {
		if b.room == nil {
			b.room = make([]byte, 0, b.Tail+b.Tail/8)
		}
		b.tail = append(b.room, b.tail...)
	}
	b.tail = append(b.tail, data...)
}

// Size is the number of bytes written, whether they were kept or not.
func (b *Buffer) Size() int64 { return b.size }

// End is the tail alone, byte for byte.
func (b *Buffer) End() string { return string(b.tail) }

// String is the whole stream if it fitted. Otherwise it is the head and the
// tail, less any character that the cut split, around a count of what is missing.
func (b *Buffer) String() string {
	head, tail := b.head, b.tail
	if b.size == int64(len(head)+len(tail)) {
		return string(head) + string(tail)
	}
	for i := max(len(head)-utf8.UTFMax, 0); i < len(head); i++ {
		if !utf8.FullRune(head[i:]) {
			head = head[:i]
		}
	}
	for i := 1; i < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	return string(head) + "\n" + LeftOut(b.size-int64(len(head)+len(tail))) + "\n" + string(tail)
}

// LeftOut is the mark that stands for n missing bytes.
func LeftOut(n int64) string { return fmt.Sprintf("[... %d bytes left out ...]", n) }
