package expression

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// logic binds `and` and `or`.
func (b *binder) logic(n *syntax.Node) value {
	isOr := n.Text == "or"
	x := b.asCondition(b.bind(n.Args[0]))
	defer b.forgive(x.constant == isOr)()
	y := b.bind(n.Args[1])
	switch {
	case !isOr:
		return b.and(x, b.asCondition(y))
	case y.kind == kindText || y.kind == kindNumber:
		return b.errorf(y.at, "`or` joins conditions, and this is %s; "+
			"for a fallback write x ?? %s, and for several values x in [a, b]", y.kind, y.nameOr("y"))
	}
	return b.or(x, b.asCondition(y))
}

func (b *binder) and(x, y value) value { return b.decide(x, true, y) }
func (b *binder) or(x, y value) value  { return b.decide(x, false, y) }

// decide gives x, and y in the rows where x is undecided.
func (b *binder) decide(x value, undecided bool, y value) value {
	first, second := evalOf[bool](x), evalOf[bool](y)
	return b.derive(kindBool, eval[bool](func(f *frame) []bool {
		flags := spread(f, first(f))
		return second.replace(f, flags, engine.Where(f.batch.Arena, flags, undecided))
	}), x, y)
}

func (b *binder) not(x value) value {
	holds := evalOf[bool](x)
	return b.derive(kindBool, eval[bool](func(f *frame) []bool {
		flags := holds(f)
		opposite := engine.MakeDirty[bool](f.batch.Arena, len(flags))
		for i, flag := range flags {
			opposite[i] = !flag
		}
		return opposite
	}), x)
}

// choice binds c ? a : b, and a if c else b.
func (b *binder) choice(n *syntax.Node) value {
	condition := b.asCondition(b.bind(n.Args[0]))
	defer b.forgive(condition.folded)()
	return b.choose(condition, b.bind(n.Args[1]), b.bind(n.Args[2]))
}

func (b *binder) choose(condition, yes, no value) value {
	if condition.folded && max(yes.kind, no.kind) == kindList {
		// Lists that are written out keep their items.
		if condition.constant == true {
			return yes
		}
		return no
	}
	yes, no = b.alikeChoices(yes, no)
	k, sides := b.unify(yes, no)
	if k == kindUnknown {
		return value{}
	}
	holds := evalOf[bool](condition)
	v := b.derive(k, sides[0].eval.where(holds, sides[1].eval), sides[0], sides[1], condition)
	v = b.withShape(v, yes, no, func(yes, no value) value { return b.choose(condition, yes, no) })
	return v.withSources(holds, sides[0], sides[1])
}

// allowUnset binds the parameters among all choices but the last, which need not be set.
func (b *binder) allowUnset(choices []*syntax.Node) {
	for _, n := range choices[:max(len(choices)-1, 0)] {
		if name, ok := paramName(n); ok {
			v := constant(kindCell, b.scope.Params[name])
			v.at = n.At
			b.bound[n] = v
		}
	}
}

func (b *binder) coalesce(x, y value) value {
	if x.constant == "" && y.kind == kindList {
		return y
	}
	x, y = b.alikeChoices(x, y)
	k, sides := b.unify(x, y)
	if k == kindUnknown {
		return value{}
	}
	first, second := sides[0], sides[1]
	if gives[bool](first) { // never empty
		return first
	}
	v := b.derive(k, first.eval.orElse(second.eval), first, second).withSources(first.eval.isEmpty(), second, first)
	if v.kind == kindCell {
		v.choices = &[2]value{first, second}
	}
	return b.withShape(v, x, y, func(x, y value) value { return b.choose(b.isEmpty(first), y, x) })
}

func (b *binder) try(x, fallback value) value {
	x, fallback = b.alikeChoices(x, fallback)
	k, sides := b.unify(x, fallback)
	if k == kindUnknown {
		return value{}
	}
	first, second := sides[0], sides[1]
	v := b.derive(k, first.eval.try(second.eval), first, second).withSources(first.eval.fails(), second, first)
	return b.withShape(v, x, fallback, b.try)
}

// withSources records that v has the text of yes in the rows where a condition holds, and that of no elsewhere.
func (v value) withSources(holds eval[bool], yes, no value) value {
	if v.column == 0 || yes.source == nil && no.source == nil {
		return v
	}
	v.source = yes.sourceOrNone().where(holds, no.sourceOrNone()).(eval[columnRef])
	v.fromCells = (yes.fromCells || yes.source == nil) && (no.fromCells || no.source == nil)
	return v
}

// anyOf joins conditions with `or`.
func (b *binder) anyOf(conditions []value) value {
	if len(conditions) == 0 {
		return constant(kindBool, false)
	}
	v := conditions[0]
	for _, condition := range conditions[1:] {
		v = b.or(v, condition)
	}
	return v
}
