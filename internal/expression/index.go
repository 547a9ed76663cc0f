package expression

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

func (b *binder) index(n *syntax.Node) value {
	if name, ok := paramName(n); ok {
		return b.param(name, n.At)
	}
	owner, key := n.Args[0], n.Args[1]
	if owner.Kind == syntax.Name && !IsBuiltInName(owner.Text) && key.Kind == syntax.Text && b.variables == nil {
		return b.errorf(owner.At, "there is no %s[...]; write a cell as {%s}", owner.Text, key.Text)
	}
	args := b.bindAll(n.Args)
	switch x, position := args[0], args[1]; {
	case x.kind == kindUnknown:
		return x
	case x.isJSON():
		return b.jsonIndex(x, position)
	case position.kind == kindText:
		return b.errorf(position.at, "an index is a number; for a value from JSON, write json(%s, %s)",
			x.nameOr("text"), position.nameOr("path"))
	case x.kind != kindList:
		return fn2(characterAt).bind(b, args)
	case x.eval == nil && position.folded:
		if i, ok := b.ints(position).constant.(int); ok && -len(x.items) <= i && i < len(x.items) {
			return x.items[(i+len(x.items))%len(x.items)]
		}
	}
	return pick(itemAt).bind(b, args)
}

func characterAt(w *work, text string, position int) string {
	rest := text[offsetOf(text, position):]
	if text != "" && (rest == "" || position < 0 && -position > utf8.RuneCountInString(rest)) {
		w.failf(`%s has no character at [%d]; use a slice, or try(..., "")`, phrase.Quote(text), position)
		return ""
	}
	return rest[:offsetOf(rest, 1)]
}

func itemAt(w *work, l list, position int) string {
	item, ok := l.item(position)
	if !ok && l != "" {
		w.fail(func() error {
			return fmt.Errorf("the list of %s has no item [%d]; write get(list, %[2]d) to get an empty value instead",
				phrase.QuoteAll(slices.Collect(l.all), "and"), position)
		})
	}
	return item
}

// offsetOf returns where a character starts, or the nearer end of the text. Negative positions count from the end.
func offsetOf(text string, position int) int {
	if position < 0 {
		at := len(text)
		for ; position < 0 && at > 0; position++ {
			_, size := utf8.DecodeLastRuneInString(text[:at])
			at -= size
		}
		return at
	}
	for at := range text {
		if position--; position < 0 {
			return at
		}
	}
	return len(text)
}

func (b *binder) slice(n *syntax.Node) value {
	cut := fn3(sliceText)
	args := b.bindAll(n.Args)
	if args[0].kind == kindList {
		cut = form{3, 3, sliceItems}
	} else if args[0].isJSON() {
		cut = form{3, 3, jsonSlice}
	}
	return cut.or(0, math.MaxInt32).bind(b, args)
}

// sliceItems keeps a list written out if it is, and its bounds are constant.
func sliceItems(b *binder, args []value) value {
	written, from, to := args[0].items, b.ints(args[1]).constant, b.ints(args[2]).constant
	if written == nil || from == nil || to == nil || from == noInt {
		l := b.asItems(b.packWritten(args[0]))
		return b.listLike(l, fn3(sliceList).bind(b, []value{b.packed(l), args[1], args[2]}))
	}
	start, end := sliceBounds(from.(int), to.(int), len(written))
	return b.listOf(args[0].at, written[start:end])
}

// sliceBounds returns where a slice lies in so many items.
func sliceBounds(from, to, length int) (start, end int) {
	place := func(position int) int {
		if position < 0 {
			return max(position+length, 0)
		}
		return min(position, length)
	}
	return min(place(from), place(to)), place(to)
}

func sliceText(_ *work, text string, from, to int) string {
	if to < len(text) {
		start, end := offsetOf(text, from), offsetOf(text, to)
		return text[min(start, end):end]
	}
	return text[offsetOf(text, from):]
}

func sliceList(_ *work, packed string, from, to int) string {
	l := list(packed)
	start, end := sliceBounds(from, to, l.len())
	l = l.skip(start)
	return string(l[:len(l)-len(l.skip(end-start))])
}
