package mask

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const key = "sk-Abcdefghij0123456789-3xZk"

func TestForms(t *testing.T) {
	const pem = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END KEY-----"
	for _, c := range []struct{ secret, text, want string }{
		{key, "a " + key + key + ".", "a sk-A...3xZksk-A...3xZk."},
		{key + "\n", key, "sk-A...3xZk"},
		{"abcdefghijklmnop", "abcdefghijklmnop", "ab...op"},
		{"hunter22", "is hunter22", "is ..."},
		{"short", "short", "short"},
		{`a<b"c\d/é😀`, `a<b"c\d/é😀 "a\u003cb\"c\\d/é😀" "a<b\"c\\d\/\u00e9\ud83d\ude00"`, `a... "a..." "a..."`},
		{`pass"word`, `"{\"k\":\"pass\\\"word\"}"`, `"{\"k\":\"...\"}"`},
		{"postgres://me:s3cr%2Ft-pw@db/app", "s3cr%2Ft-pw s3cr/t-pw", "... ..."},
		{"postgres://postgres:postgres@db/app", "postgres is at //postgres:postgres@db", "postgres is at //...@db"},
		{"me:hunter22@proxy:3128", "hunter22", "..."},
		{"https://" + key + "@example.com/repo", key, "sk-A...3xZk"},
		{pem, pem, "-----BEGIN KEY-----\nMIIE...9w0B\n-----END KEY-----"},
		{`{"secret_name":"` + key + `"}`, `{"secret_name":"` + key + `"}`, `{"secret_name":"sk-A...3xZk"}`},
		{"12345678", `{"n":123456789,"s":"12345678"}` + "\n[INFO] 12345678\n12345678", `{"n":123456789,"s":"..."}` + "\n[INFO] ...\n..."},
		{"nabcdefg", `"\nabcdefg"`, `"\n..."`},
		{"00e9abcd", `"\u00e9abcd"`, `"\u00e9..."`},
		{`abcdefgh\`, `"abcdefgh\n"`, `"...\n"`},
	} {
		if got := New([]string{c.secret}).String(c.text); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.secret, c.text, got, c.want)
		}
	}
}

func TestOverlappingSecretsLeaveNothing(t *testing.T) {
	if got := New([]string{"abcdefgh", "efghijklmn", "abcdefghi"}).String("<abcdefghijklmn>"); got != "<...>" {
		t.Errorf("got %q", got)
	}
}

func TestANilMaskerChangesNothing(t *testing.T) {
	var m *Masker
	var out bytes.Buffer
	w := m.Writer(&out)
	_, err := io.WriteString(w, key)
	if err := errors.Join(err, w.Close()); err != nil || out.String() != key || m.String(key) != key || string(m.Bytes([]byte(key))) != key {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestTheWriterHoldsBackOnlyWhatCouldBeginASecret(t *testing.T) {
	var out bytes.Buffer
	w := New([]string{key, "first-line-of-a-secret\nsecond"}).Writer(&out)
	for _, step := range []struct{ write, want string }{
		{"a sk-Ab", "a "}, {"\n", "sk-Ab\n"}, {key[:9], ""}, {key[9:], "sk-A...3xZk"}, {"first-line-of-a-secret\n", "firs...cret\n"}, {"sk-", ""},
	} {
		out.Reset()
		if n, err := io.WriteString(w, step.write); n != len(step.write) || err != nil || out.String() != step.want {
			t.Errorf("after %q: got %q, %d, %v; want %q", step.write, out.String(), n, err, step.want)
		}
	}
	if err := w.Close(); err != nil || out.String() != "sk-" {
		t.Errorf("after Close: got %q, %v", out.String(), err)
	}
}

func TestTheWriterReportsAFailure(t *testing.T) {
	reader, to := io.Pipe()
	reader.Close()
	if _, err := io.WriteString(New([]string{key}).Writer(to), "text\n"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestJSONStaysValidAndSecretFreeHoweverItIsCut(t *testing.T) {
	alphabet := rapid.SampledFrom([]rune("abnu01\"\\<é\t/"))
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.Map(rapid.StringOfN(alphabet, 7, 24, -1), func(s string) string { return "n" + s + "0" }), 1, 3).Draw(t, "secrets")
		piece := rapid.OneOf(rapid.SampledFrom(secrets), rapid.StringOfN(alphabet, 0, 5, -1), rapid.Just("\n"+secrets[0][1:]))
		text, err := json.Marshal([]string{strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")})
		if err != nil {
			t.Fatal(err)
		}
		m := New(secrets)
		whole := m.Bytes(text)
		var decoded []string
		if err := json.Unmarshal(whole, &decoded); err != nil {
			t.Fatalf("%s became %s: %v", text, whole, err)
		}
		for _, secret := range secrets {
			if strings.Contains(decoded[0], secret) {
				t.Fatalf("%q is left in %s", secret, whole)
			}
		}
		var out bytes.Buffer
		w := m.Writer(&out)
		for len(text) > 0 {
			n, _ := w.Write(text[:rapid.IntRange(1, min(len(text), 9)).Draw(t, "cut")])
			text = text[n:]
		}
		if err := w.Close(); err != nil || !bytes.Equal(out.Bytes(), whole) {
			t.Fatalf("streamed %s, whole %s, %v", out.Bytes(), whole, err)
		}
	})
}

func BenchmarkWriter(b *testing.B) {
	line := []byte(`{"type":"assistant","text":"` + strings.Repeat(`some ordinary output, with a \"quote\"\n`, 100) + `"}` + "\n")
	w := New([]string{key, "ghp_0123456789abcdefghij", "postgres://me:hunter2222@db/app"}).Writer(io.Discard)
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		_, _ = w.Write(line)
	}
}
