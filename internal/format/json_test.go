package format_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// cellOf reads a value with encoding/json.
func cellOf(value string) (cell string, ok bool) {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(value)) != nil || !utf8.ValidString(value) {
		return "", false
	}
	if cell = compact.String(); cell == "null" {
		return "", true
	}
	if cell[0] == '"' {
		return cell, json.Unmarshal(compact.Bytes(), &cell) == nil
	}
	return cell, true
}

// Objects that repeat the names of the one before take a shorter way, which must accept and refuse the same values.
func TestRepeatedObjectsReadAsJSONDoes(t *testing.T) {
	whole := []string{`1`, `-0.50`, `1e5`, `1.5E-2`, `true`, `false`, `null`, `""`, `"Köln, DE"`, `"a\"\n"`, `[1, {"x": 2}]`}
	pieces := []string{`"`, `"`, "long text", "é", "\xf6", "\t", " ", `\`, `\u00e9`, "0", "12", "-", ".", "e", "null", "tru"}
	mixed := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(p []string) string { return strings.Join(p, "") })
	value := rapid.OneOf(rapid.SampledFrom(whole), rapid.SampledFrom(whole), mixed,
		rapid.Map(mixed, func(text string) string { return `"` + text + `"` }))
	rapid.Check(t, func(t *rapid.T) {
		space := rapid.SampledFrom([]string{"", " ", "\n  "}).Draw(t, "space")
		content, want, valid := "", [][]string{{"a", "b"}}, true
		for _, v := range append([]string{"0"}, rapid.SliceOfN(value, 1, 3).Draw(t, "values")...) {
			content += "{" + space + `"a":` + space + v + "," + space + `"b":` + v + space + "}\n"
			cell, ok := cellOf(v)
			want, valid = append(want, []string{cell, cell}), valid && ok
		}
		got := readWith("in.jsonl", strings.NewReader(content), format.Settings{}, engine.Limits{})
		if valid != (got.err == nil) || valid && !slices.EqualFunc(got.rows, want, slices.Equal) {
			t.Fatalf("%q gives %s", content, got)
		}
		read(t, "in.jsonl", content, format.Settings{})
	})
}
