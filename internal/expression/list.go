package expression

import (
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/syntax"
)

// list is texts packed into one, each followed by itemEnd, so that a row's list needs no allocation.
type list string

// itemEnd is a byte that UTF-8 never holds.
const itemEnd = "\xff"

func (l list) len() int { return strings.Count(string(l), itemEnd) }

func (l list) all(yield func(string) bool) {
	for rest := string(l); rest != ""; {
		end := strings.IndexByte(rest, itemEnd[0])
		if !yield(rest[:end]) {
			return
		}
		rest = rest[end+1:]
	}
}

func (l list) contains(wanted string) bool {
	for item := range l.all {
		if item == wanted {
			return true
		}
	}
	return false
}

// skip returns the list without its first n items.
func (l list) skip(n int) list {
	for ; n > 0 && l != ""; n-- {
		l = l[strings.IndexByte(string(l), itemEnd[0])+1:]
	}
	return l
}

// item returns the item at a position, which counts from the end if it is negative.
func (l list) item(position int) (string, bool) {
	if position < 0 {
		position += l.len()
	}
	if position < 0 {
		return "", false
	}
	item, _, ok := strings.Cut(string(l.skip(position)), itemEnd)
	return item, ok
}

func (w *work) addItem(item string) { w.Bytes = append(append(w.Bytes, item...), itemEnd...) }

// maxItems is more than a script can write out.
const maxItems = 1_000_000

// listOf returns a list that is written out.
func (b *binder) listOf(at diagnostic.Span, items []value) value {
	v := value{kind: kindList, items: items}
	for _, item := range items {
		if item.kind == kindUnknown {
			return value{}
		}
		v.column, v.size, v.count = v.column.or(item.column), v.size+item.size, v.count+item.count+1
	}
	if v.count > maxItems || v.size > syntax.MaxOperations {
		return b.errorf(at, "the list has too many items; put them in a stream, and join it")
	}
	return v
}

func textList(texts []string) value {
	items := make([]value, len(texts))
	for i, text := range texts {
		items[i] = constant(kindText, text)
	}
	return value{kind: kindList, items: items, count: len(items)}
}

// asList gives a list in its packed form.
func (b *binder) asList(v value) value {
	if v.kind == kindCell && v.isJSON() {
		l := b.asItems(v)
		v = b.listLike(l, b.packed(l))
	}
	switch {
	case v.kind != kindList && v.kind > kindNil:
		return b.errorf(v.at, `this is %s, where a list is needed; write [a, b], or split(%s, ",") or fromJSON(%[2]s)`,
			v.kind, v.nameOr("text"))
	case v.kind != kindList || v.eval != nil:
		return v
	}
	parts := make([]eval[string], 0, 2*len(v.items))
	for _, item := range v.items {
		parts = append(parts, evalOf[string](b.asText(item)), always(itemEnd))
	}
	v.eval, v.items = concatenation(parts), nil
	return v
}
