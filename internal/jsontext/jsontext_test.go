package jsontext_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/jsontext"
)

// FuzzPartsAreThoseOfEncodingJSON also runs every function on what is not JSON.
func FuzzPartsAreThoseOfEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` [ ] `, `{ }`, `[1, "a\"]" ,[2,[]], {"b":"}"},null ]`, `{"a" : [1, 2] , "b\u00e9":"\\", "":1e5}`, `"x\n"`, `[{"a":"b"},{"c":1}]`, `[{"a":01}]`, `{"a":"b"}`, `[1,`, `{"a"`, `"`,
		`[{"a":1,"\u0061":2}, {"b":{"a":3}}]`, `[1[2]`, `[1,]`, `[1]]`, `-0.5E+3`, `1e`, `"\u12g4"`, "\f1", "\"a long text\twith a tab\"",
		strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000), strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		raw := cmp.Or(jsontext.Raw(text), text)
		items, members, cell := slices.Collect(jsontext.Items(raw)), map[string]string{}, jsontext.Text(raw)
		for key, value := range jsontext.Members(raw) {
			members[key] = value
		}
		valid := json.Valid([]byte(text))
		if valid != (jsontext.Raw(text) != "") {
			t.Fatalf("Raw(%s) = %s", text, raw)
		}
		fields := &jsontext.Fields{Keys: []string{"a"}, Raws: []string{"left over"}}
		for item, rest := "", raw; jsontext.IsArray(raw); {
			if item, rest = jsontext.Cut(rest, fields); jsontext.IsObject(item) && fields.Raws[0] != jsontext.Member(item, "a") {
				t.Errorf("the field of %s is %s", item, fields.Raws[0])
			}
			if item == "" || rest == "" {
				if valid != (rest == "") {
					t.Errorf("cutting %s leaves %s", raw, rest)
				}
				break
			}
		}
		for key, first := range jsontext.Members(raw) {
			if got := jsontext.Member(raw, key); got != first && valid {
				t.Errorf("%q of %s: %q", key, text, got)
			}
			break
		}
		if !valid || !utf8.ValidString(text) {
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
