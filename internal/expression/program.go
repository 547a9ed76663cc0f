package expression

import (
	"slices"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// Program is an expression that is bound to a header. Its methods may run on every core at once. What they return
// lasts as long as the batch, and must not be changed.
type Program struct {
	header  engine.Header
	zone    *time.Location
	columns []int
	result  value
	texts   eval[string] // the result as it prints
}

func (b *binder) program(v value) *Program {
	slices.Sort(b.read)
	p := &Program{header: b.header, zone: b.scope.Zone, columns: slices.Compact(b.read), result: v}
	p.texts = evalOf[string](b.asText(v))
	if len(b.errors) > 0 {
		p.result = value{}
	}
	return p
}

// Type returns the type of the result. It is [engine.Untyped] for cells that are passed on as they are.
func (p *Program) Type() engine.Type { return columnTypes[p.result.kind] }

// Field describes the result as a column of a name.
func (p *Program) Field(name string) engine.Field {
	field := engine.Field{Name: name, Type: p.Type(), Places: p.result.places}
	field.FromCells = p.result.kind == kindText && p.result.source != nil && p.result.fromCells
	if !p.result.bare {
		return field
	}
	if from := p.header[p.result.column.index()]; from.Type == field.Type { // str changes only the type
		field.Places, field.Fixed = from.Places, from.Fixed
	}
	return field
}

// Columns returns the positions of the columns that the program reads, in order.
func (p *Program) Columns() []int { return p.columns }

// Column returns the result as a column. For a bare {Name} it is that very column.
func (p *Program) Column(b *engine.Batch) (engine.Column, error) {
	v := &p.result
	if v.bare {
		return b.Columns[v.column.index()], nil
	}
	if v.folded {
		return b.ConstantColumn(p.texts(p.frame(b))[0]), nil
	}
	texts, err := run(p, b, p.texts)
	switch {
	case err != nil:
		return engine.Column{}, err
	case v.kind != kindCell && v.kind != kindText:
		return engine.PlainColumn(texts), nil
	case v.source == nil:
		return b.TextColumn(texts), nil
	case !scalar.HasDigit(texts...): // any notation will do, and finding each row's takes time
		return b.Like(b.TextColumn(texts), v.column.in(b)), nil
	}
	column, sources := b.TextColumn(texts), v.source(p.frame(b))
	if len(sources) == 1 {
		return b.Like(column, sources[0].in(b)), nil
	}
	return b.WithNotations(column, func(row int) *scalar.Notation { return sources[row].in(b).Notation(row) }), nil
}

// Holds returns the result of a program from [BindCondition]. An empty value does not hold. With an error, it
// returns that of the rows before the one that failed.
func (p *Program) Holds(b *engine.Batch) ([]bool, error) { return run(p, b, evalOf[bool](p.result)) }

// Numbers returns the result of a program from [BindNumber], or the argument of sum, avg or median.
func (p *Program) Numbers(b *engine.Batch) ([]scalar.Number, error) {
	return run(p, b, evalOf[scalar.Number](p.result))
}

func (p *Program) frame(b *engine.Batch) *frame { return newFrame(b, p.header, p.zone) }

func run[T comparable](p *Program, b *engine.Batch, e eval[T]) ([]T, error) {
	if b.Len == 0 {
		return nil, nil
	}
	f := p.frame(b)
	values := spread(f, e(f))
	return values[:f.failure.row], f.failure.err
}
