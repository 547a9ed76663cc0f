package expression

import (
	"slices"
	"strings"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression/internal/parse"
)

type operation func(x, y table.Number) (table.Number, error)

var operations = map[string]operation{
	"+":  table.Number.Add,
	"-":  table.Number.Sub,
	"*":  table.Number.Mul,
	"/":  table.Number.Div,
	"//": table.Number.FloorDiv,
	"%":  table.Number.Mod,
	"**": table.Number.Pow,
}

func (b *binder) arithmetic(n *parse.Node, x, y value) value {
	low, high := min(x.kind, y.kind), max(x.kind, y.kind)
	left, right := x.nameOr("a"), y.nameOr("b")
	switch {
	case low == kindUnknown:
		return value{}
	case n.Text == "%" && x.kind == kindText:
		return b.errorf(n.At, `%% does not format text; join the parts with +, as in "Cost: " + fixed({Cost}, 2)`)
	case n.Text == "*" && low == kindText && high == kindNumber:
		return b.errorf(n.At, "text cannot be multiplied; write repeat(text, times), or num(text) to read it as a number")
	case n.Text != "+":
	case low == kindList && x.eval == nil && y.eval == nil:
		return b.listOf(n.At, slices.Concat(x.items, y.items))
	case high == kindText:
		return b.concatenate(x, y)
	case high == kindCell:
		return b.errorf(n.At, "+ could add these cells or join them; write num(%s) + %s to add, or str(%[1]s) + %[2]s to join",
			left, right)
	case x.kind == kindText && y.kind == kindNumber:
		return b.errorf(n.At, "+ is between text and a number; write num(%s) + %s to add, or %[1]s + str(%[2]s) to join",
			left, right)
	case x.kind == kindNumber && y.kind == kindText:
		return b.errorf(n.At, "+ is between a number and text; write %s + num(%s) to add, or str(%[1]s) + %[2]s to join",
			left, right)
	case low == kindText:
		return b.errorf(n.At, "+ is between text and %s; to join them, put str(...) around the one that is not text", high)
	}
	return b.calculate(operations[n.Text], b.asOperand(x), b.asOperand(y))
}

func (b *binder) calculate(do operation, x, y value) value {
	left, right := evalOf[table.Number](x), evalOf[table.Number](y)
	return b.derive(kindNumber, eval[table.Number](func(f *frame) []table.Number {
		xs, ys := left(f), right(f)
		numbers, mx, my := table.MakeDirty[table.Number](f.batch.Arena, f.len), mask(xs), mask(ys)
		var w *work
		for i := range numbers {
			n, err := do(xs[i&mx], ys[i&my])
			if err != nil {
				if w == nil {
					w = f.work(&value{column: max(x.column, y.column)})
				}
				w.row, n = i, table.Number{}
				w.failWith(err)
			}
			numbers[i] = n
		}
		return numbers
	}), x, y)
}

func (b *binder) concatenate(x, y value) value {
	parts := x.parts
	if parts == nil {
		parts = []value{x}
	}
	parts = append(slices.Clip(parts), y)
	if len(parts) > maxParts {
		parts = []value{x, y}
	}
	evals := make([]eval[string], len(parts))
	for i, part := range parts {
		evals[i] = evalOf[string](part)
	}
	v := b.derive(kindText, concatenation(evals), x, y)
	if v.column == 0 {
		return v
	}
	v.parts = parts
	if i := slices.IndexFunc(parts, func(part value) bool { return part.source != nil }); i >= 0 {
		v.source = parts[i].source
	}
	if slices.ContainsFunc(parts, setsSeparator) {
		v.source = nil
	}
	return v
}

// maxParts keeps the binding of a very long concatenation linear.
const maxParts = 32

// setsSeparator reports whether v is constant text that could become a decimal mark or part a day from a month.
// Text with such a piece in it is spelled the script's way and not the file's.
func setsSeparator(v value) bool {
	text, _ := v.constantText()
	return strings.ContainsAny(text, ".,/")
}

func concatenation(parts []eval[string]) eval[string] {
	return func(f *frame) []string {
		columns := make([][]string, len(parts))
		for p, part := range parts {
			columns[p] = part(f)
		}
		joined, w := table.MakeDirty[string](f.batch.Arena, f.len), f.work(&value{})
		for i := range joined {
			text := w.Bytes
			for _, texts := range columns {
				text = append(text, texts[i&mask(texts)]...)
			}
			if len(text) > maxTextBytes {
				w.row, text = i, nil
				w.failWith(errTextTooLong)
			}
			w.Bytes = text
			joined[i] = w.Done()
		}
		return joined
	}
}
