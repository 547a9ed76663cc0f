package expression

import (
	"slices"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

// membership binds `in`: an item of a list, a whole number of a range, or a part of a text.
func (b *binder) membership(n *syntax.Node) value {
	x, right := b.bind(n.Args[0]), n.Args[1]
	if right.Kind == syntax.List && x.kind != kindUnknown {
		// Bound one at a time, the items of a long list are never held as values.
		return b.among(x, len(right.Args), func(i int) value { return b.bind(right.Args[i]) })
	}
	if right.Kind == syntax.Operator && right.Text == ".." {
		return fn3(inRange).bind(b, []value{x, b.bind(right.Args[0]), b.bind(right.Args[1])})
	}
	switch y := b.bind(right); {
	case x.kind == kindUnknown || y.kind == kindUnknown:
		return value{}
	case y.isJSON():
		return b.inJSON(x, y)
	case y.kind == kindList && y.eval != nil && y.item != kindUnknown && y.item != kindText:
		return b.inItems(x, y)
	case y.kind == kindList && y.eval == nil:
		return b.among(x, len(y.items), func(i int) value { return y.items[i] })
	case x.kind > kindText:
		return b.errorf(n.At, "`in` cannot look for %s in %s; write str(%s), or list the values as [a, b]",
			x.kind, y.kind, x.nameOr("..."))
	case y.kind == kindList:
		return plain2(list.contains).bind(b, []value{y, x})
	case y.kind > kindText:
		return b.errorf(n.At, "`in` needs a list or text on its right, and this is %s; write [%s]", y.kind, y.nameOr("..."))
	default:
		return b.apply(n, functionNamed("contains"), []value{y, x})
	}
}

func inRange(_ *work, n, low, high scalar.Number) bool {
	return n.Cmp(n.Floor()) == 0 && n.Cmp(low) >= 0 && n.Cmp(high) <= 0
}

// among is x == a or x == b or ..., with the constants of each kind looked up at once. Text goes first, so that a
// cell which a list names as text is never read as a number or a date.
func (b *binder) among(x value, count int, itemAt func(int) value) value {
	var constants [kindList][]any
	var others []value
	for i := 0; i < count && len(b.errors) <= diagnostic.Max; i++ {
		item := itemAt(i)
		k, ok := comparedAs(x, item)
		if ok && item.folded && !isEmptyLiteral(item) && (k == kindText || k == kindNumber || k == kindDate) {
			if item = b.as(k, item); item.folded {
				constants[k] = append(constants[k], item.constant)
				continue
			}
		}
		others = append(others, b.equal(item.at, x, item))
		if len(others) > syntax.MaxOperations {
			return b.errorf(x.at, "%v", syntax.ErrTooLarge)
		}
	}
	var tests []value
	if texts := constants[kindText]; texts != nil {
		tests = append(tests, b.amongTexts(x, texts))
	}
	if numbers := constants[kindNumber]; numbers != nil {
		tests = append(tests, amongSorted(b, b.asNumber(x), numbers, scalar.Number.Cmp))
	}
	if dates := constants[kindDate]; dates != nil {
		tests = append(tests, amongSorted(b, b.asDate(x), dates, b.compareDates()))
	}
	return b.anyOf(append(tests, others...))
}

func (b *binder) amongTexts(x value, items []any) value {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item.(string)] = true
	}
	return b.derive(kindBool, each(x, func(_ *work, text string) bool { return set[text] }), x)
}

func amongSorted[T comparable](b *binder, x value, items []any, compare func(x, y T) int) value {
	var empty T
	sorted := make([]T, 0, len(items))
	hasEmpty := false
	for _, item := range items {
		if item == empty {
			hasEmpty = true
		} else {
			sorted = append(sorted, item.(T))
		}
	}
	slices.SortFunc(sorted, compare)
	return b.derive(kindBool, each(x, func(w *work, v T) bool {
		if v == empty {
			return hasEmpty
		}
		i, found := slices.BinarySearchFunc(sorted, v, compare)
		if dates, ok := any(&sorted).(*[]scalar.Date); ok && !found && i > 0 { // it may be a time within that day
			return orderings["=="].ofDates(side[scalar.Date]{w, any(v).(scalar.Date)}, side[scalar.Date]{w, (*dates)[i-1]})
		}
		return found
	}), x)
}
