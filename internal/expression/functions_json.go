package expression

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

func jsonFunctions() []function {
	return []function{{
		usage: "json(text, path)",
		summary: "The value at a path such as `actions[0].value` or `[\"odd.key\"]`, untyped like a cell. Numbers keep " +
			"their digits, objects and arrays come as JSON, and `null` or a missing value is empty. A path has no " +
			"wildcards or conditions; for those, use `fromJSON` with `find`.",
		example: "json(`{\"ads\": [{\"id\": 120200002733322171}]}`, \"ads[0].id\")", result: "120200002733322171",
		form: form{2, 2, func(b *binder, args []value) value {
			v := fn2(valueAtPath).respells().bind(b, args)
			v.kind = min(v.kind, kindCell)
			return v
		}},
	}, {
		usage: "fromJSON(text)",
		summary: "The value that the text spells. An array is a list, and an object has fields: `.name` or `[\"odd key\"]`. " +
			"What they hold is untyped like a cell, and `null` or a missing field is empty.",
		example: "fromJSON(`{\"ads\": [{\"id\": 120200002733322171}]}`).ads[0].id", result: "120200002733322171",
		form: form{1, 1, func(b *binder, args []value) value {
			raw := fn1(parseJSON).bind(b, args)
			if args[0].kind != kindList && gives[string](args[0]) {
				raw.unparsed = &args[0]
			}
			return b.jsonValue(raw)
		}},
	}, {
		usage:   "toJSON(value)",
		summary: "The value as JSON text, on one line. A cell is written as text; for a number, give `num(x)`.",
		example: `toJSON(map(split("1;2.50", ";"), num(it)))`, result: "[1,2.5]",
		form: form{1, 1, func(b *binder, args []value) value { return fn1(compact).bind(b, []value{b.toJSON(args[0])}) }},
	}}
}

// parseJSON returns text as a raw value, or "" for an empty cell.
func parseJSON(w *work, text string) string {
	raw := jsontext.Raw(text)
	if raw == "" && !scalar.IsMissing(text) {
		w.failf(`%s is not JSON; correct the cell, or give a fallback with try(..., None)`, phrase.Quote(text))
	}
	return raw
}

func compact(w *work, raw string) string {
	out := bytes.NewBuffer(w.Bytes)
	if err := json.Compact(out, w.bytesOf(raw)); err != nil {
		w.failWith(err)
	}
	w.Bytes = out.Bytes()
	return w.Done()
}

type jsonPath []pathStep

// pathStep is a key of an object or, if it is a number, also a position in an array.
type pathStep struct {
	key      string
	position int // -1 if it is none
}

var (
	pathSteps = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[(\d+)\]|\["([^"]+)"\]|\['([^']+)'\])`)
	})
	// foreignStep matches the wildcards, conditions and separators of JSONPath, gjson, jq, SQL and JSON Pointer. Taken
	// for a key, they would find nothing.
	foreignStep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[*?|{]|==|->|^/|^[#$]$|^#\(|\(\)$`) })
)

func parseJSONPath(text string) (*jsonPath, error) {
	rest := text
	if strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	} else if !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	var path jsonPath
	for rest != "" {
		step := pathSteps().FindStringSubmatch(rest)
		if step == nil || foreignStep().MatchString(step[1]) {
			return nil, fmt.Errorf(`%s is not a path; write keys and positions from 0, as in "actions[0].value", `+
				`and an odd key as ['key']; to search a list, write find(fromJSON(text), condition)`, phrase.Quote(text))
		}
		key := strings.Join(step[1:], "")
		position, err := strconv.Atoi(key)
		if err != nil {
			position = -1
		}
		path, rest = append(path, pathStep{key, position}), rest[len(step[0]):]
	}
	return &path, nil
}

func valueAtPath(w *work, text string, path *jsonPath) string {
	raw := parseJSON(w, text)
	for _, step := range *path {
		switch {
		case jsontext.IsObject(raw):
			raw = jsontext.Member(raw, step.key)
		case jsontext.IsArray(raw):
			item, rest := jsontext.Cut(raw, nil)
			if step.position < 0 && item != "" {
				w.failList(raw, step.key)
				return ""
			}
			for n := step.position; n > 0 && item != ""; n-- {
				item, rest = jsontext.Cut(rest, nil)
			}
			raw = item
		default:
			return ""
		}
	}
	return jsontext.Text(raw)
}

func (w *work) failList(raw, key string) {
	w.failf("%s is a list, and has no field %s; pick an item with [0], or with find(fromJSON(text), condition)",
		phrase.Quote(raw), phrase.Quote(key))
}
