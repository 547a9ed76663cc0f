package expression

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

type operation func(x, y scalar.Number) (scalar.Number, error)

var operations = map[string]operation{
	"+":  scalar.Number.Add,
	"-":  scalar.Number.Sub,
	"*":  scalar.Number.Mul,
	"/":  scalar.Number.Div,
	"//": scalar.Number.FloorDiv,
	"%":  scalar.Number.Mod,
	"**": scalar.Number.Pow,
}

func (b *binder) arithmetic(n *syntax.Node, x, y value) value {
	low, high := min(x.kind, y.kind), max(x.kind, y.kind)
	left, right := x.nameOr("a"), y.nameOr("b")
	switch {
	case low == kindUnknown:
		return value{}
	case n.Text == "%" && x.kind == kindText:
		return b.errorf(n.At, `%% does not format text; join the parts with +, as in "Cost: " + fixed({Cost}, 2)`)
	case n.Text == "*" && low == kindText && high == kindNumber:
		return b.errorf(n.At, "text cannot be multiplied; write repeat(text, times), or num(text) to read it as a number")
	case slices.Contains([]string{"/", "//", "%"}, n.Text) && fallsBackToZero(n.Args[1]):
		return b.errorf(n.Args[1].At, "?? 0 would replace only the divisor; for the result, write (a %s b) ?? 0", n.Text)
	case n.Text != "+":
	case low == kindList && x.eval == nil && y.eval == nil:
		return b.listOf(n.At, slices.Concat(x.items, y.items))
	case high == kindText:
		return b.concatenate(x, y)
	case high == kindCell:
		return b.errorf(n.At, "+ could add these cells or join them; "+
			"write num(%s) + %s to add, or str(%[1]s) + %[2]s to join", left, right)
	case x.kind == kindText && y.kind == kindNumber:
		return b.errorf(n.At, "+ is between text and a number; write num(%s) + %s to add, or %[1]s + str(%[2]s) to join",
			left, right)
	case x.kind == kindNumber && y.kind == kindText:
		return b.errorf(n.At, "+ is between a number and text; write %s + num(%s) to add, or str(%[1]s) + %[2]s to join",
			left, right)
	case low == kindText:
		return b.concatenate(b.asText(x), b.asText(y))
	}
	return b.calculate(operations[n.Text], b.asOperand(x), b.asOperand(y))
}

// fallsBackToZero reports whether n is x ?? 0, without brackets around it.
func fallsBackToZero(n *syntax.Node) bool {
	return n.Kind == syntax.Operator && n.Text == "??" && n.Span().Start == n.Args[0].Span().Start &&
		n.Args[1].Kind == syntax.Number && strings.Trim(n.Args[1].Text, "0.") == ""
}

func (b *binder) calculate(do operation, x, y value) value {
	left, right := evalOf[scalar.Number](x), evalOf[scalar.Number](y)
	return b.derive(kindNumber, eval[scalar.Number](func(f *frame) []scalar.Number {
		xs, ys := left(f), right(f)
		numbers, mx, my := engine.MakeDirty[scalar.Number](f.batch.Arena, f.len), mask(xs), mask(ys)
		var w *work
		for i := range numbers {
			n, err := do(xs[i&mx], ys[i&my])
			if err != nil {
				if w == nil {
					w = f.work(&value{column: max(x.column, y.column)})
				}
				w.row, n = i, scalar.Number{}
				w.failWith(err)
			}
			numbers[i] = n
		}
		return numbers
	}), x, y)
}
