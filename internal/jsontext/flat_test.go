package jsontext_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/weft/weft/internal/jsontext"
)

func FuzzCutFlat(f *testing.F) {
	for _, seed := range []string{
		`[{"a":"x","b":-1.50}]`, `[ {"b": "a long é text", "a": 0, "b": 2}, 1]`, `[{"a":"\"x"}]`, `[{"a":01}]`, `[{"a":1e3}]`,
		`[{"a":}]`, `[{"a":1,}]`, `[{}]`, `[{"a":`, "[{\"a\":\"a long text\twith a tab\"}]", `[{"a":1.}]`, `[{"a":null}]`, "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keys, cells := []string{"a", "b"}, make([]string, 2)
		rest, ok := jsontext.CutFlat(text, keys, cells)
		if !ok {
			return
		}
		item := strings.TrimSpace(text[1 : len(text)-len(rest)])
		if !json.Valid([]byte(item)) {
			t.Fatalf("%s is not JSON", item)
		}
		for i, key := range keys {
			if want := jsontext.Text(jsontext.Member(item, key)); cells[i] != want {
				t.Errorf("%s of %s is %q, want %q", key, item, cells[i], want)
			}
		}
	})
}
