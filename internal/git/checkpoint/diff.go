package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

const (
	// minExcerpt is the least that is shown of a file's patch beyond its header.
	minExcerpt = 200
	// maxNote is enough for either of the notes that say what was cut.
	maxNote = 64
)

// The order in which files get space when there is too little.
const (
	rankEdited = iota
	rankAdded
	rankGenerated
)

var generatedFile = match.Regexp(`(\.lock|\.lockb|-lock\.json|-lock\.yaml|/go\.sum|/npm-shrinkwrap\.json|\.min\.js|\.min\.css|\.js\.map)"?\n$`)

// section is one file's part of a patch.
type section struct {
	size, header int
	rank         int
	share        int // bytes it may take, its note included
	text         []byte
}

// Diff returns a patch for a model to read, as valid UTF-8 of at most limit bytes. Binary files and those over 16 MiB
// are only named. If the patch is too long the files share the space evenly, lock files and minified files last, and
// notes in square brackets say what was cut.
func (s *Store) Diff(ctx context.Context, from, to string, limit int) (patch string, cut bool, err error) {
	if err := validateTrees(from, to); err != nil || from == to {
		return "", false, err
	}
	var sections []section
	var whole []byte
	err = s.readPatch(ctx, from, to, func(p *patchScanner) {
		if p.section == len(sections) {
			sections = append(sections, section{})
		}
		sections[p.section].measure(p.piece, !p.inHunks)
		if len(whole) <= limit {
			whole = append(whole, p.piece...)
		}
	})
	if err != nil {
		return "", false, err
	}
	if len(whole) <= limit {
		return readable(whole), false, nil
	}
	allocate(sections, limit-maxNote)
	err = s.readPatch(ctx, from, to, func(p *patchScanner) {
		if p.section < len(sections) {
			sec := &sections[p.section]
			sec.text = append(sec.text, p.piece[:min(len(p.piece), sec.share-len(sec.text))]...)
		}
	})
	if err != nil {
		return "", false, err
	}
	return readable(render(sections, limit)), true, nil
}

// readPatch calls visit with each piece of the patch.
func (s *Store) readPatch(ctx context.Context, from, to string, visit func(*patchScanner)) error {
	return s.streamPatch(ctx, from, to, PatchForm{}, func(out *bufio.Reader) error {
		patch := newPatchScanner(out)
		for patch.scan() {
			visit(patch)
		}
		return patch.err()
	})
}

func (sec *section) measure(piece []byte, inHeader bool) {
	if sec.size == 0 && generatedFile().Match(piece) {
		sec.rank = rankGenerated
	}
	if inHeader {
		sec.header += len(piece)
		if bytes.HasPrefix(piece, []byte("new file ")) {
			sec.rank = max(sec.rank, rankAdded)
		}
	}
	sec.size += len(piece)
}

// allocate gives a short excerpt to as many sections as fit, and then divides what is left.
func allocate(sections []section, space int) {
	order := make([]*section, len(sections))
	for i := range sections {
		order[i] = &sections[i]
	}
	slices.SortStableFunc(order, func(a, b *section) int { return cmp.Compare(a.rank, b.rank) })
	var written, generated []*section
	for _, sec := range order {
		least := min(sec.size, sec.header+minExcerpt+maxNote)
		if least > space {
			continue
		}
		sec.share, space = least, space-least
		if sec.rank == rankGenerated {
			generated = append(generated, sec)
		} else {
			written = append(written, sec)
		}
	}
	for _, group := range [][]*section{written, generated} {
		// Smallest first, so that what one does not need goes to the rest.
		slices.SortStableFunc(group, func(a, b *section) int { return cmp.Compare(a.size-a.share, b.size-b.share) })
		for i, sec := range group {
			extra := min(sec.size-sec.share, space/(len(group)-i))
			sec.share, space = sec.share+extra, space-extra
		}
	}
}

func render(sections []section, limit int) []byte {
	var patch []byte
	omitted := 0
	for _, sec := range sections {
		switch sec.share {
		case 0:
			omitted++
		case sec.size:
			patch = append(patch, sec.text...)
		default:
			text := sec.text[:sec.share-maxNote]
			if end := bytes.LastIndexByte(text, '\n'); end > len(text)-minExcerpt/2 {
				text = text[:end]
			}
			patch = fmt.Appendf(patch, "%s\n[%d more bytes of this file's diff not shown]\n", text, sec.size-len(text))
		}
	}
	if omitted > 0 && limit >= maxNote {
		patch = fmt.Appendf(patch, "[%d more changed files not shown]\n", omitted)
	}
	return patch
}

// readable replaces invalid UTF-8 and NUL bytes, and never lengthens the text.
func readable(patch []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(patch), "?"), "\x00", "?")
}
