package expression

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/phrase"
)

// A value out of fromJSON is an untyped cell that also keeps its JSON text. What it is shows only in each row, so the
// operations that treat an array, an object and a text differently choose by the first character of that text.

func (v value) isJSON() bool { return v.json != nil && (v.kind == kindCell || v.kind == kindList) }

// jsonValue returns the value of a raw JSON text, which is "" if it is missing.
func (b *binder) jsonValue(raw value) value {
	raw.source = nil
	v := b.derive(kindCell, each(raw, func(_ *work, raw string) string { return jsontext.Text(raw) }), raw)
	v.json = &raw
	return v
}

// toJSON returns a value's JSON text, which is never empty.
func (b *binder) toJSON(v value) value {
	switch {
	case v.kind == kindUnknown:
		return v
	case v.isJSON():
		return plain(orNull).bind(b, []value{*v.json})
	case v.kind != kindList:
		return fn1(jsonEncoder(v.kind)).respells().bind(b, []value{v})
	}
	l := b.asItems(v)
	if l.isJSON {
		return l.text
	}
	encode := jsonEncoder(l.kind)
	return b.arrayOf(fn1(func(w *work, packed string) string {
		w.texts = w.texts[:0]
		for item := range list(packed).all {
			w.texts = append(w.texts, encode(w, item))
		}
		for _, raw := range w.texts {
			w.addItem(raw)
		}
		return w.Done()
	}).bind(b, []value{l.text}))
}

func orNull(raw string) string { return cmp.Or(raw, "null") }

// jsonEncoder returns what makes JSON of a value of a kind, as it prints. A cell is text, so that an ID keeps its zeros.
func jsonEncoder(k kind) func(*work, string) string {
	return func(w *work, text string) string {
		if k == kindNumber || k == kindBool || text == "" && k != kindText {
			return orNull(text)
		}
		w.Bytes = gjson.AppendJSONString(w.Bytes, text)
		return w.Done()
	}
}

// member binds x.key and x["key"].
func (b *binder) member(x, key value) value {
	raw := fn2(func(w *work, raw, key string) string {
		if jsontext.IsObject(raw) {
			return jsontext.Member(raw, key)
		}
		if jsontext.IsArray(raw) && raw != "[]" { // PHP writes an empty object so
			w.failList(raw, key)
		} else if raw != "[]" && jsontext.Text(raw) != "" {
			w.failf("%s is not a JSON object, and has no field %s; give a fallback with try(..., None)",
				phrase.Quote(raw), phrase.Quote(key))
		}
		return ""
	}).bind(b, []value{*x.json, key})
	if name, ok := key.constantText(); ok && x.json.itemOf != nil && raw.kind != kindUnknown {
		raw.eval = x.json.itemOf.field(name, evalOf[string](raw))
	}
	return b.jsonValue(raw)
}

func (b *binder) isText(x value) value   { return b.opensWith(x, `"`) }
func (b *binder) isObject(x value) value { return b.opensWith(x, "{") }

func (b *binder) opensWith(x value, first string) value {
	if x.kind == kindList {
		return constant(kindBool, false)
	}
	return plain(func(raw string) bool { return strings.HasPrefix(raw, first) }).bind(b, []value{*x.json})
}

// byShape gives one of two values, of which only one has to make sense for a row.
func (b *binder) byShape(condition value, yes, no func() value) value {
	switch {
	case !condition.folded:
		return b.choose(condition, yes(), no())
	case condition.constant == true:
		return yes()
	}
	return no()
}

func (b *binder) asJSON(v value) value { return b.jsonValue(b.toJSON(v)) }

func (b *binder) jsonIndex(x, position value) value {
	member := func() value { return b.member(x, position) }
	item := func() value {
		return b.byShape(b.isText(x),
			func() value { return b.asJSON(fn2(characterAt).bind(b, []value{x, position})) },
			func() value { return pick(itemAt).bind(b, []value{x, position}) })
	}
	switch position.kind {
	case kindText:
		return member()
	case kindCell:
		return b.byShape(b.isObject(x), member, item)
	}
	return item()
}

func jsonSlice(b *binder, args []value) value {
	return b.byShape(b.isText(args[0]),
		func() value { return b.asJSON(fn3(sliceText).bind(b, args)) },
		func() value { return b.asJSON(sliceItems(b, args)) })
}

// inJSON binds x in y: an item of an array, a key of an object, or a part of a text.
func (b *binder) inJSON(x, y value) value {
	hasKey := plain2(func(raw, key string) bool { return jsontext.Member(raw, key) != "" })
	return b.byShape(b.isText(y), func() value { return functionNamed("contains").form.bind(b, []value{y, x}) }, func() value {
		return b.byShape(b.isObject(y),
			func() value { return hasKey.bind(b, []value{*y.json, x}) },
			func() value { return b.inItems(x, y) })
	})
}

func (b *binder) inItems(x, y value) value {
	return b.anyItem(b.predicate(b.asItems(y), func(item value) value { return b.equal(x.at, x, item) }))
}

func jsonLength(raw string) (n int) {
	switch {
	case jsontext.IsArray(raw):
		for range jsontext.Items(raw) {
			n++
		}
	case jsontext.IsObject(raw):
		for range jsontext.Members(raw) {
			n++
		}
	default:
		n = utf8.RuneCountInString(jsontext.Text(raw))
	}
	return n
}

// alikeChoices lets a list be the other choice to a value out of JSON, as in fromJSON(text) ?? [].
func (b *binder) alikeChoices(x, y value) (value, value) {
	switch {
	case x.kind == kindCell && x.isJSON() && y.kind == kindList:
		return x, b.asJSON(y)
	case y.kind == kindCell && y.isJSON() && x.kind == kindList:
		return b.asJSON(x), y
	}
	return x, y
}

// withShape gives v, which is one of two values in each row, what these know of their JSON or their items. Choose
// makes that same choice between two texts.
func (b *binder) withShape(v, x, y value, choose func(x, y value) value) value {
	switch {
	case v.kind != kindCell && v.kind != kindList:
	case x.isJSON() || y.isJSON():
		v.json = new(choose(b.toJSON(x), b.toJSON(y)))
	case x.item != kindUnknown || y.item != kindUnknown:
		left, right := b.asItems(x), b.asItems(y)
		if k, ok := commonKind(left.kind, right.kind); ok {
			v.item = k
		}
	}
	return v
}
