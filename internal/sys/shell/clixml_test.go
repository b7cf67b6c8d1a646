package shell

import (
	"slices"
	"strings"
	"testing"
)

type collector struct{ strings.Builder }

func (*collector) Close() error { return nil }

const (
	header   = "#< CLIXML\r\n"
	envelope = `<Objs Version="1.1.0.1" xmlns="http://schemas.microsoft.com/powershell/2004/04">`
	progress = `<Obj S="progress" RefId="0"><TN RefId="0"><T>System.Object</T></TN><MS><Obj N="a"><S N="b">c</S></Obj><AV>Preparing</AV></MS></Obj>`
)

func unwrapped(t *testing.T, text string, piece int) string {
	t.Helper()
	var plain collector
	u := newCLIXMLFilter(&plain)
	for data := range slices.Chunk([]byte(text), piece) {
		if n, err := u.Write(data); n != len(data) || err != nil || len(u.held) > longestHeld {
			t.Fatalf("wrote %d of %d and holds %d: %v", n, len(data), len(u.held), err)
		}
	}
	if err := u.Close(); err != nil {
		t.Fatal(err)
	}
	return plain.String()
}

func TestCLIXMLBecomesItsMessages(t *testing.T) {
	for text, want := range map[string]string{
		header + "native\n" + envelope + progress + `<S S="warning">w</S><S S="Error">a &lt;b&gt; &amp;_x000D__x000A_</S></Objs>after`: "native\nw\na <b> &\r\nafter",
		header + envelope + `<S S="Error">_xD83C__xDF19_ _x005F_x0041_</S></Objs>`:                                                     "🌙 _x0041_",
		header + envelope + progress + "FAIL: a test\n" + `<S S="Error">cut sho`:                                                       "FAIL: a test\n" + `<S S="Error">cut sho`,
		header + envelope + "<Obj S=\"progress\">cut\nFAIL\n":                                                                          "cut\nFAIL\n",
		header + `<S S="Error">outside</S></Obj>`:                                                                                      `<S S="Error">outside</S></Obj>`,
		envelope + "never announced</Objs>\n":                                                                                          envelope + "never announced</Objs>\n",
	} {
		for _, piece := range []int{1, 7, 1 << 20} {
			if got := unwrapped(t, text, piece); got != want {
				t.Errorf("%q in pieces of %d: got %q", text, piece, got)
			}
		}
	}
}

func TestALineWithoutEndIsUnwrappedInBoundedMemory(t *testing.T) {
	const messages = 20_000
	filler := strings.Repeat("x", 2*longestHeld)
	text := header + envelope + strings.Repeat(`<S S="Error">no_x000A_</S>`, messages) + "</Objs>" + filler
	if got := unwrapped(t, text, 32<<10); got != strings.Repeat("no\n", messages)+filler {
		t.Errorf("got %d bytes, with %d messages", len(got), strings.Count(got, "no\n"))
	}
}
