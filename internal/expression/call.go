package expression

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

// function is the one declaration of a function: what help says about it, and what it does.
type function struct {
	usage   string // starts with the name; ? marks an argument that may be left out
	aliases string // its other names in expr or Python, set apart by spaces
	summary string
	example string // names no column
	result  string // the example's, as it prints
	form    form
	// overItems takes the place of form for a function whose second argument is worked out for each item of its first.
	overItems func(*binder, *predicate) value
	method    form // set only where Python's method differs from expr's function
	family    string
}

func (f *function) name() string { return f.usage[:strings.IndexByte(f.usage, '(')] }

// The families whose functions take many rows. They have neither a form nor an example: package summary works them out.
const (
	Aggregates      = "Aggregates"
	WindowFunctions = "Window functions"
)

func (f *function) takesRows() bool {
	return f != nil && (f.family == Aggregates || f.family == WindowFunctions)
}

func allFunctions() (all []function) {
	add := func(family string, functions []function) {
		for _, f := range functions {
			f.family = family
			all = append(all, f)
		}
	}
	add("Choices", choiceFunctions())
	add("Numbers", numberFunctions())
	add("Text", textFunctions())
	add("Lists", listFunctions())
	add("Regular expressions", patternFunctions())
	add("Dates", dateFunctions())
	add("URLs", urlFunctions())
	add("JSON", jsonFunctions())
	add("Hashes and Base64", hashFunctions())
	add(Aggregates, aggregateFunctions)
	add(WindowFunctions, windowFunctions)
	return all
}

var functionsByName = sync.OnceValue(func() map[string]*function {
	byName := map[string]*function{}
	for _, f := range allFunctions() {
		for _, name := range append(strings.Fields(f.aliases), f.name()) {
			byName[name] = &f
		}
	}
	return byName
})

func functionNamed(name string) *function { return functionsByName()[name] }

// methods are the functions that may be written as in Python: {Name}.lower().
var methods = []string{
	"lower", "upper", "title", "strip", "lstrip", "rstrip", "startswith", "endswith", "replace", "split", "zfill",
}

// FunctionDoc describes a function.
type FunctionDoc struct {
	Name, Usage, Family, Summary string
	// Example is an expression that names no column, and Result is what it prints as.
	Example, Result string
}

// Functions describes every function, family by family.
func Functions() (docs []FunctionDoc) {
	for _, f := range allFunctions() {
		if f.aliases != "" {
			f.summary += " Also called `" + strings.Join(strings.Fields(f.aliases), "` or `") + "`."
		}
		docs = append(docs, FunctionDoc{f.name(), f.usage, f.family, f.summary, f.example, f.result})
	}
	return docs
}

func (b *binder) call(n *syntax.Node) value {
	f := functionNamed(n.Text)
	if f.takesRows() {
		return b.aggregate(n)
	}
	if f != nil && f.overItems != nil {
		return b.overItems(n, f)
	}
	defer b.forgive(n.Text == "try")()
	if n.Text == "coalesce" {
		b.allowUnset(n.Args)
	}
	args := b.bindAll(n.Args)
	switch {
	case n.Text == "col":
		return b.columnCall(n, args)
	case f != nil:
		return b.apply(n, f, args)
	case b.scope.Functions[n.Text].Call != nil:
		return b.added(n, b.scope.Functions[n.Text], args)
	}
	known := slices.Concat(slices.Sorted(maps.Keys(functionsByName())), slices.Sorted(maps.Keys(b.scope.Functions)), b.scope.Defined)
	near := phrase.SuggestOr(n.Text, known, "see the list in "+phrase.Advice("`weft help functions`", "the manual"))
	return b.errorf(n.At, "there is no function %q; %s", n.Text, cmp.Or(functionHints.For(strings.ToLower(n.Text)), near))
}

// IsBuiltIn reports whether a function of this name exists, so that no other can take it.
func IsBuiltIn(name string) bool {
	return name == "col" || name == "matching" || functionNamed(name) != nil
}

// added binds a call of one of [Scope.Functions].
func (b *binder) added(n *syntax.Node, f Function, args []value) value {
	if len(args) != f.Arguments {
		return b.errorf(n.At, "%s takes %s", n.Text, phrase.Count(f.Arguments, "argument"))
	}
	columns := make([]eval[string], len(args))
	for i := range args {
		columns[i] = argument[string](b, &args[i])
	}
	// An error is blamed on the first argument, so there must be one.
	v := result(b, append(args, value{kind: kindNil, at: n.At}), func(w *work, out []string) {
		cells := make([][]string, len(columns))
		for i, column := range columns {
			cells[i] = spread(w.frame, column(w.frame))
		}
		for w.row = range out {
			texts := make([]string, len(cells))
			for i := range cells {
				texts[i] = strings.Clone(cells[i][w.row])
			}
			if text, err := f.Call(texts); err != nil {
				w.failWith(fmt.Errorf("%s: %w", n.Text, err))
			} else if !utf8.ValidString(text) {
				w.failf("%s gave text that is not UTF-8", n.Text)
			} else {
				out[w.row] = text
			}
		}
	})
	v.source = nil
	return v
}

func (b *binder) columnCall(n *syntax.Node, args []value) value {
	if len(args) == 1 {
		if name, ok := args[0].constantText(); ok {
			return b.column(name, args[0].at)
		}
		if args[0].kind == kindUnknown {
			return args[0]
		}
	}
	return b.errorf(n.At, `col takes a name that is the same for every row; write col("Name")`)
}

func (b *binder) method(n *syntax.Node) value {
	if owner := n.Args[0]; owner.Kind == syntax.Name && b.variables == nil && nameHints.For(strings.ToLower(owner.Text)) != "" {
		return b.name(owner)
	}
	args := b.bindAll(n.Args)
	if !slices.Contains(methods, n.Text) {
		hint := cmp.Or(memberHint(n.Text, args[0].nameOr("x")), phrase.Suggest(n.Text, methods))
		return b.errorf(n.At, "there is no method %q; %s", n.Text, hint)
	}
	f := *functionNamed(n.Text)
	if f.method.bind != nil {
		f.form = f.method
	}
	return b.apply(n, &f, args)
}

func (b *binder) apply(n *syntax.Node, f *function, args []value) value {
	switch {
	case len(args) < f.form.least:
		return b.errorf(n.At, "%s needs more arguments; write %s", n.Text, f.usage)
	case len(args) > f.form.most:
		return b.errorf(n.At, "%s has too many arguments; write %s", n.Text, f.usage)
	case n.Args[0].Kind == syntax.Text && startsWithSetting(f.name(), n.Args[0].Text) &&
		slices.ContainsFunc(args, func(arg value) bool { return arg.column != 0 }):
		return b.errorf(args[0].at, "the value that %s works on comes first; write %s", n.Text, f.usage)
	}
	return f.form.bind(b, args)
}
