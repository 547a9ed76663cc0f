package expression

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/phrase"
)

// items is a list in the form that keeps what its items are, for functions that give those items back.
type items struct {
	// text is each row's list: a JSON array, or else a packed [list].
	text   value
	kind   kind
	isJSON bool
	// unparsed is the argument of fromJSON, if the list comes straight from that.
	unparsed *value
}

// severalColumns is the source of text that may come from any of some columns, whose notations may differ.
const severalColumns columnRef = -1

func (b *binder) asItems(v value) items {
	switch {
	case v.isJSON():
		return items{fn1(jsonArray).bind(b, []value{*v.json}), kindCell, true, v.json.unparsed}
	case v.kind == kindList && v.eval == nil:
		return b.writtenItems(v)
	}
	return items{text: b.packedText(v), kind: cmp.Or(v.item, kindText)}
}

func jsonArray(w *work, raw string) string {
	if !jsontext.IsArray(raw) && !jsontext.IsNull(raw) {
		w.failf("%s is not a JSON array; go on to the field that holds the list, as in fromJSON(text).data", phrase.Quote(raw))
	}
	if !jsontext.IsArray(raw) {
		return ""
	}
	return raw
}

func (b *binder) packedText(v value) value {
	v = b.asList(v)
	text := b.derive(kindText, v.eval, v)
	if !text.folded {
		text.source = v.source
	}
	return text
}

// writtenItems gives a list that is written out one kind of item. If they have none in common, it becomes JSON.
func (b *binder) writtenItems(v value) items {
	k, alike := kindNil, true
	for _, item := range b.adaptLiterals(append(slices.Clip(v.items), none())) {
		common, ok := commonKind(k, item.kind)
		k, alike = common, alike && ok && common != kindList && !item.isJSON()
	}
	if !alike {
		raws := make([]value, len(v.items))
		for i, item := range v.items {
			raws[i] = b.toJSON(item)
		}
		return items{b.arrayOf(b.packedText(b.listOf(v.at, raws))), kindCell, true, nil}
	}
	if len(v.items) > 0 {
		_, v.items = b.unify(v.items...)
		v = b.listOf(v.at, v.items)
	}
	l := items{text: b.packedText(v), kind: max(k, v.item, kindCell)}
	for _, item := range v.items {
		if item.source != nil && l.text.source != nil {
			return l.fromSeveralColumns()
		} else if item.source != nil {
			l.text.source = item.source
		}
	}
	return l
}

// fromSeveralColumns makes text of cells, since natural order would need each one's notation.
func (l items) fromSeveralColumns() items {
	l.text.source, l.kind = always(severalColumns), max(l.kind, kindText)
	return l
}

// cut returns the first item of a row's list and the rest, or false if there is none.
func (l *items) cut(text string, fields *jsontext.Fields) (item, rest string, ok bool) {
	if l.isJSON {
		item, rest = jsontext.Cut(text, fields)
		return item, rest, item != ""
	}
	return strings.Cut(text, itemEnd)
}

// packed returns the items as the text of a [list]. JSON items stay JSON.
func (b *binder) packed(l items) value {
	if !l.isJSON {
		return l.text
	}
	return b.repack(l.text, func(raw string) string { return raw })
}

func (b *binder) repack(array value, change func(raw string) string) value {
	return fn1(func(w *work, array string) string {
		for raw := range jsontext.Items(array) {
			w.addItem(change(raw))
		}
		return w.Done()
	}).bind(b, []value{array})
}

// arrayOf turns packed JSON items into an array.
func (b *binder) arrayOf(packed value) value {
	return fn1(func(w *work, packed string) string {
		w.add("[")
		for raw := range list(packed).all {
			w.add(raw)
			w.add(",")
		}
		w.Bytes = append(w.Bytes[:max(len(w.Bytes)-1, 1)], ']')
		return w.Done()
	}).respells().bind(b, []value{packed})
}

// itemOf returns the value of one of a list's items, given its text.
func (b *binder) itemOf(l items, text value) value {
	switch {
	case text.kind == kindUnknown:
		return text
	case l.isJSON:
		return b.jsonValue(text)
	case text.folded && (l.kind == kindNumber || l.kind == kindDate):
		return b.as(l.kind, text)
	case l.kind <= kindText && !text.folded:
		text.source = l.text.source
	}
	text.kind = l.kind
	return text
}

// listLike returns the list of some packed items, which are of the same kind as another list's.
func (b *binder) listLike(l items, packed value) value {
	if packed.kind == kindUnknown {
		return packed
	}
	if text, ok := packed.constantText(); ok {
		var all []value
		for item := range list(text).all {
			all = append(all, b.itemOf(l, constant(kindText, item)))
		}
		v := b.listOf(packed.at, all)
		if len(all) == 0 && !l.isJSON {
			v.item = l.kind
		}
		return v
	}
	v := packed
	if v.source = l.text.source; l.isJSON {
		array := b.arrayOf(packed)
		v = b.repack(array, jsontext.Text)
		v.json = &array
	}
	if v.kind != kindUnknown {
		v.kind, v.item = kindList, l.kind
	}
	return v
}

// packWritten packs a list that is written out, unless it holds JSON. Picked by a position that differs from row to
// row, its items are text.
func (b *binder) packWritten(v value) value {
	if v.isJSON() || slices.ContainsFunc(v.items, value.isJSON) {
		return v
	}
	return b.asList(v)
}

// pick is the form of a function that gives the item at a position.
func pick(at func(w *work, l list, position int) string) form {
	return form{2, 2, func(b *binder, args []value) value {
		l := b.asItems(b.packWritten(args[0]))
		item := fn2(func(w *work, packed string, position int) string { return at(w, list(packed), position) })
		return b.itemOf(l, item.bind(b, []value{b.packed(l), args[1]}))
	}}
}

// rearrange returns a list of some of another's items, which change chooses from those of a row.
func (b *binder) rearrange(l items, change func(w *work, all []string) []string) value {
	return b.listLike(l, fn1(func(w *work, text string) string {
		w.texts = w.texts[:0]
		for item, rest, ok := l.cut(text, nil); ok; item, rest, ok = l.cut(rest, nil) {
			w.texts = append(w.texts, item)
		}
		for _, item := range change(w, w.texts) {
			w.addItem(item)
		}
		return w.Done()
	}).bind(b, []value{l.text}))
}

// cell returns an item as a cell holds it.
func (l items) cell(item string) string {
	if l.isJSON {
		return jsontext.Text(item)
	}
	return item
}
