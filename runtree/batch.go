package runtree

import (
	"bufio"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
)

const (
	// batchSize bounds the memory that reading a journal takes, whatever its length.
	batchSize = 256 << 10
	// leastLines is the number of lines that is worth a goroutine.
	leastLines = 64
)

// line is a whole line of the journal, and its record or what is wrong with it.
type line struct {
	text   []byte
	record Record
	err    error
}

// batch is some lines that were decoded side by side.
type batch struct {
	lines []line
	// last means that nothing follows, and torn that what follows has no line ending yet.
	last, torn bool
}

func readBatch(journal *bufio.Reader) (b batch, err error) {
	for size := 0; size < batchSize; {
		text, err := journal.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			b.last, b.torn = len(text) == 0, len(text) > 0
			break
		} else if err != nil {
			return batch{}, err
		}
		b.lines, size = append(b.lines, line{text: text}), size+len(text)
	}
	if !b.last && !b.torn {
		_, atEnd := journal.Peek(1)
		b.last = atEnd != nil
	}
	decodeLines(b.lines)
	return b, nil
}

func decodeLines(lines []line) {
	decode := func(share []line) {
		for i := range share {
			share[i].record, share[i].err = decodeRecord(share[i].text)
		}
	}
	if len(lines) <= leastLines {
		decode(lines)
		return
	}
	var decoding sync.WaitGroup
	for share := range slices.Chunk(lines, max(leastLines, len(lines)/runtime.GOMAXPROCS(0)+1)) {
		decoding.Go(func() { decode(share) })
	}
	decoding.Wait()
}
