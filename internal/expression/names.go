package expression

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

// IsBuiltInName reports whether a bare word has a meaning of its own.
func IsBuiltInName(name string) bool {
	return slices.Contains([]string{"true", "True", "false", "False", "nil", "None", "params", "meta", syntax.Item}, name)
}

// name binds a bare word.
func (b *binder) name(n *syntax.Node) value {
	for _, v := range slices.Backward(b.variables) {
		if v.name == n.Text && v.in == n.At.Source {
			if v.value.column > 0 && v.name != syntax.Item {
				b.read = append(b.read, v.value.column.index()) // a predicate asks what its body has read
			}
			return v.value
		}
	}
	switch n.Text {
	case "true", "True":
		return constant(kindBool, true)
	case "false", "False":
		return constant(kindBool, false)
	case "nil", "None":
		return none()
	}
	if hint := nameHints.For(strings.ToLower(n.Text)); hint != "" && b.header.Exact(n.Text) < 0 {
		return b.errorf(n.At, "unknown name %s; %s", n.Text, hint)
	}
	column, _ := phrase.Nearest(n.Text, b.header.Names())
	return b.errorf(n.At, "unknown name %s; write {%s} for a cell, or %q for text", n.Text, cmp.Or(column, n.Text), n.Text)
}

// refuseQuotedName records an error if n is text that is a column's name, for places where a constant makes no sense.
// SQL and pandas name columns that way, and count_distinct("User") would quietly be 1.
func (b *binder) refuseQuotedName(n *syntax.Node) bool {
	if n.Kind != syntax.Text || b.header.Exact(n.Text) < 0 {
		return false
	}
	b.errorf(n.At, "in quotes this is text, the same in every row; for the column, write {%s}", n.Text)
	return true
}

// testsQuotedName applies [binder.refuseQuotedName] to a condition such as "Country" == "DE".
func (b *binder) testsQuotedName(n *syntax.Node) bool {
	switch {
	case n.Kind != syntax.Operator:
		return b.refuseQuotedName(n)
	case n.Text == "and" || n.Text == "or" || n.Text == "not":
		return slices.ContainsFunc(n.Args, b.testsQuotedName)
	}
	return len(n.Args) == 2 && isLiteral(n.Args[1]) && b.refuseQuotedName(n.Args[0])
}

func isLiteral(n *syntax.Node) bool {
	if n.Kind == syntax.List {
		return len(n.Args) > 0 && isLiteral(n.Args[0])
	}
	return n.Kind == syntax.Text || n.Kind == syntax.Number || isName(n, "None") || isName(n, "nil")
}

func (b *binder) let(n *syntax.Node) value {
	b.variables = append(b.variables, variable{n.Text, n.At.Source, b.bind(n.Args[0])})
	defer func() { b.variables = b.variables[:len(b.variables)-1] }()
	return b.bind(n.Args[1])
}

func isName(n *syntax.Node, name string) bool { return n.Kind == syntax.Name && n.Text == name }

// paramName returns x for params.x and params["x"].
func paramName(n *syntax.Node) (string, bool) {
	switch {
	case n.Kind == syntax.Field && isName(n.Args[0], "params"):
		return n.Text, true
	case n.Kind == syntax.Index && isName(n.Args[0], "params") && n.Args[1].Kind == syntax.Text:
		return n.Args[1].Text, true
	}
	return "", false
}

func (b *binder) field(n *syntax.Node) value {
	if name, ok := paramName(n); ok {
		return b.param(name, n.At)
	}
	if isName(n.Args[0], "meta") {
		return b.meta(n)
	}
	owner := b.bind(n.Args[0])
	if owner.kind == kindUnknown {
		return owner
	}
	if owner.isJSON() {
		return b.member(owner, constant(kindText, n.Text))
	}
	name := owner.nameOr("x")
	hint := cmp.Or(memberHint(n.Text, name), fmt.Sprintf("if it holds JSON, write fromJSON(%s).%s", name, n.Text))
	return b.errorf(n.At, "%s has no field %s; %s", owner.kind, n.Text, hint)
}

func (b *binder) param(name string, at diagnostic.Span) value {
	text, ok := b.scope.Params[name]
	if !ok && b.scope.AnyParam {
		return value{}
	}
	if !ok {
		advice := phrase.Advice("pass --param "+name+"=VALUE, or set it in the stream's params", "give it a value")
		return b.errorf(at, "there is no parameter %q; %s", name, phrase.SuggestOr(name, slices.Sorted(maps.Keys(b.scope.Params)), advice))
	}
	return constant(kindCell, text).named("params." + name)
}

func (b *binder) meta(n *syntax.Node) value {
	meta := b.scope.Meta
	if b.scope.OnMeta != nil && n.Text != "stream" {
		b.scope.OnMeta()
	}
	// Outside a project there is no extract, and so neither a number nor a date.
	var extract scalar.Number
	var date scalar.Date
	if meta.Extract > 0 {
		extract = whole(meta.Extract)
	}
	if !meta.Date.IsZero() {
		date = scalar.ZonedOf(meta.Date.In(b.scope.Zone))
	}
	fields := map[string]value{
		"stream":    constant(kindText, meta.Stream),
		"extract":   constant(kindNumber, extract),
		"date":      constant(kindDate, date),
		"scheduled": constant(kindBool, meta.Scheduled),
		"tags":      textList(meta.Tags),
		"source":    constant(kindText, meta.Source),
	}
	v, ok := fields[n.Text]
	if !ok {
		return b.errorf(n.At, "meta has no field %q; %s", n.Text, phrase.Suggest(n.Text, slices.Sorted(maps.Keys(fields))))
	}
	return v.named("meta." + n.Text)
}
