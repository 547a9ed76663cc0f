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

// Objects of any shape, with and without one wrong byte, read as encoding/json reads them.
func TestNestedObjectsReadAsJSONDoes(t *testing.T) {
	names := []string{"a", "b", "c,\"", "d"}
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("aaé ,\"\\\n<{}[]:😀")), 0, 12, -1)
	var value *rapid.Generator[any]
	inner := rapid.Deferred(func() *rapid.Generator[any] { return value })
	object := rapid.MapOfN(rapid.SampledFrom(names), inner, 0, 3)
	value = rapid.OneOf(texts.AsAny(), texts.AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil),
		rapid.SliceOfN(inner, 0, 2).AsAny(), object.AsAny())
	rapid.Check(t, func(t *rapid.T) {
		first, _ := json.Marshal(map[string]any{names[0]: 0, names[1]: 0, names[2]: 0, names[3]: 0})
		objects, want, valid := []string{string(first)}, [][]string{names, {"0", "0", "0", "0"}}, true
		for _, members := range rapid.SliceOfN(object, 1, 5).Draw(t, "objects") {
			text, _ := json.Marshal(members)
			if rapid.Bool().Draw(t, "indented") {
				text, _ = json.MarshalIndent(members, "", "\t")
			}
			if damaged := slices.Clone(text); rapid.IntRange(0, 9).Draw(t, "damage") == 9 {
				damaged[rapid.IntRange(0, len(text)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("\",:]\\x\f")).Draw(t, "byte")
				if !json.Valid(damaged) || !utf8.Valid(damaged) {
					objects, valid = append(objects, string(damaged)), false
					break
				}
			}
			var raws map[string]json.RawMessage
			_ = json.Unmarshal(text, &raws)
			row := make([]string, len(names))
			for i, name := range names {
				row[i], _ = cellOf(string(raws[name]))
			}
			objects, want = append(objects, string(text)), append(want, row)
		}
		for _, content := range []string{strings.Join(objects, "\n"), "[" + strings.Join(objects, ",") + "]"} {
			got := readWith("in.jsonl", strings.NewReader(content), format.Settings{}, engine.Limits{})
			if valid != (got.err == nil) || valid && !slices.EqualFunc(got.rows, want, slices.Equal) {
				t.Fatalf("%q gives %s", content, got)
			}
		}
	})
}
