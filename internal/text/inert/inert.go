// Package inert makes text from a model safe to show: nothing in the result can
// move a cursor, reorder a line or hide, and nothing is silently dropped.
package inert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Text keeps line feeds and tabs, and spells out every other control or invisible character.
func Text(text string) string {
	return escapeInvisible(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) string {
		switch {
		case unicode.IsControl(r):
			return fmt.Sprintf(`\x%02x`, r)
		case r > 0xffff:
			return fmt.Sprintf(`\U%08x`, r)
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
}

// JSON writes the same characters of an encoded document as escapes, so that it
// is safe on a terminal and still decodes to the same values.
func JSON(document string) string {
	return escapeInvisible(document, func(r rune) (escape string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escape += fmt.Sprintf(`\u%04x`, unit)
		}
		return escape
	})
}

func escapeInvisible(text string, escape func(rune) string) string {
	var out strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		if r == '\n' || r == '\t' || !isInvisible(r) || isNeededForShaping(runes, i) {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(r))
		}
	}
	return out.String()
}

func isInvisible(r rune) bool {
	return unicode.IsControl(r) || (r > unicode.MaxASCII &&
		unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

// isNeededForShaping reports a joiner or a variation selector where Persian, Indic scripts, CJK and emoji need one.
func isNeededForShaping(runes []rune, i int) bool {
	const emojiStyle, keycap = '\ufe0f', '\u20e3'
	shaped := func(at int) bool {
		return at >= 0 && at < len(runes) && runes[at] > unicode.MaxLatin1 && unicode.IsGraphic(runes[at]) && !isInvisible(runes[at])
	}
	switch r := runes[i]; {
	case r == '\u200c' || r == '\u200d':
		followsEmoji := shaped(i-2) && runes[i-1] == emojiStyle
		return (shaped(i-1) || followsEmoji) && shaped(i+1)
	case r == emojiStyle && i+1 < len(runes) && runes[i+1] == keycap:
		return true
	default:
		return unicode.Is(unicode.Variation_Selector, r) && shaped(i-1)
	}
}
