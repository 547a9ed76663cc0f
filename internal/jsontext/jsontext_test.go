package jsontext_test

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/jsontext"
)

// FuzzPartsAreThoseOfEncodingJSON also runs every function on what is not JSON.
func FuzzPartsAreThoseOfEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` [ ] `, `{ }`, `[1, "a\"]" ,[2,[]], {"b":"}"},null ]`, `{"a" : [1, 2] , "b\u00e9":"\\", "":1e5}`, `"x\n"`, `[{"a":"b"},{"c":1}]`, `[{"a":01}]`, `{"a":"b"}`, `[1,`, `{"a"`, `"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		raw := jsontext.Trim(text)
		items, members, cell := slices.Collect(jsontext.Items(raw)), map[string]string{}, jsontext.Text(raw)
		for key, value := range jsontext.Members(raw) {
			members[key] = value
		}
		if got := jsontext.Valid(text); got != json.Valid([]byte(text)) {
			t.Fatalf("Valid(%s) = %t", text, got)
		}
		for key, first := range jsontext.Members(raw) {
			if got := jsontext.Member(raw, key); got != first && jsontext.Valid(text) {
				t.Errorf("%q of %s: %q", key, text, got)
			}
			break
		}
		if !jsontext.Valid(text) || !utf8.ValidString(text) {
			return
		}
		var (
			wantItems   []json.RawMessage
			wantMembers map[string]json.RawMessage
			wantCell    string
		)
		switch {
		case jsontext.IsArray(raw) && json.Unmarshal([]byte(text), &wantItems) == nil:
			if !slices.EqualFunc(items, wantItems, func(a string, b json.RawMessage) bool { return a == string(b) }) {
				t.Errorf("items of %s: %q", text, items)
			}
		case jsontext.IsObject(raw) && json.Unmarshal([]byte(text), &wantMembers) == nil:
			for key, want := range wantMembers {
				if members[key] != string(want) && !slices.Contains([]rune(key), utf8.RuneError) {
					t.Errorf("%q of %s: %q", key, text, members[key])
				}
			}
		case json.Unmarshal([]byte(text), &wantCell) == nil && cell != wantCell && !slices.Contains([]rune(wantCell), utf8.RuneError):
			t.Errorf("text of %s: %q", text, cell)
		}
	})
}
