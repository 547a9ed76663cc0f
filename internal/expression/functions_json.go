package expression

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

func jsonFunctions() []function {
	return []function{{
		usage: "json(text, path)",
		summary: "The value at a path such as `actions[0].value` or `[\"odd.key\"]`, untyped like a cell. Numbers keep " +
			"their digits, objects and arrays come as JSON, and `null` or a missing value is empty.",
		example: "json(`{\"ads\": [{\"id\": 120200002733322171}]}`, \"ads[0].id\")", result: "120200002733322171",
		form: form{2, 2, func(b *binder, args []value) value {
			v := fn2(jsonValue).respells().bind(b, args)
			v.kind = min(v.kind, kindCell)
			return v
		}},
	}}
}

// jsonPath is a path in gjson's syntax. Scripts do not write that, since in it a key with * or @ finds other keys.
type jsonPath struct{ escaped string }

var pathStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[(\d+)\]|\["([^"]+)"\]|\['([^']+)'\])`)
})

func parseJSONPath(text string) (*jsonPath, error) {
	rest := text
	if strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	} else if !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	var keys []string
	for rest != "" {
		step := pathStep().FindStringSubmatch(rest)
		if step == nil {
			return nil, fmt.Errorf(`%s is not a path; write keys and positions from 0, as in "actions[0].value"`,
				phrase.Quote(text))
		}
		keys, rest = append(keys, gjson.Escape(strings.Join(step[1:], ""))), rest[len(step[0]):]
	}
	return &jsonPath{strings.Join(keys, ".")}, nil
}

// isJSON leaves long text to encoding/json, which limits nesting. The faster gjson would run out of stack.
func (w *work) isJSON(text string) bool {
	if len(text) > 10_000 {
		return json.Valid(w.bytesOf(text))
	}
	return gjson.Valid(text)
}

func jsonValue(w *work, text string, path *jsonPath) string {
	if !w.isJSON(text) {
		if !scalar.IsMissing(text) {
			w.failf(`%s is not JSON; correct the cell, or give a fallback with try(json(...), None)`, phrase.Quote(text))
		}
		return ""
	}
	switch found := gjson.Get(text, path.escaped); found.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return found.Str
	default:
		return found.Raw
	}
}
