package instructions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var explodeSpec = spec.Spec{
	Name:    "explode",
	Summary: "Makes one row of each item of a JSON array.",
	Details: "The row's other cells are repeated, so a sum over them grows. A row whose cell or array is empty stays, " +
		"and any other cell that is no JSON array stops the run. The new cells are untyped: numbers keep their digits, " +
		"objects and arrays come as JSON, and `null` or a field that an item lacks is empty.",
	Leading: 2,
	Example: spec.Example{
		Script: `explode("actions", fields = ["type", "value"])`,
		Input:  "Ad,actions\n1,\"[{\"\"type\"\":\"\"click\"\",\"\"value\"\":12},{\"\"type\"\":\"\"lead\"\",\"\"value\"\":2}]\"\n2,[]\n",
		Want:   "Ad,type,value\n1,click,12\n1,lead,2\n2,,\n",
	},
	New: func() spec.Options { return &explodeOptions{} },
}

type explodeOptions struct {
	Column spec.Column `option:"column,required" help:"The column of arrays."`
	Fields []string    `option:"fields" help:"The items' fields that become columns in its place; \"cost.value\" is one within another. Without any, the item replaces the cell."`
}

func (o *explodeOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	column, found := c.Find(in.Header, o.Column)
	if !found {
		return nil
	}
	e := &exploder{fields: o.Fields, column: column, name: in.Header[column].Name}
	added := engine.NewHeader(e.name)
	if len(o.Fields) > 0 {
		others := slices.Delete(slices.Clone(in.Header), column, column+1)
		added = c.NewColumns(others, o.Fields)[len(others):]
	}
	if c.Failed() {
		return nil
	}
	out := in.Expand(slices.Concat(in.Header[:column], added, in.Header[column+1:]), e.pieces)
	for i := range added {
		out.Making(column+i, column)
	}
	for from := column + 1; from < len(in.Header); from++ {
		out.Copying(from+len(added)-1, from)
	}
	return out.RowByRow()
}

type exploder struct {
	fields []string
	column int
	name   string
}

func (e *exploder) pieces(b *engine.Batch) (engine.Pieces, error) {
	texts, size := b.Texts(e.column), 4*pieceRows(b)
	items := itemReader{fields: jsontext.Fields{Keys: e.fields, Raws: make([]string, len(e.fields))}}
	items.cells = make([]string, max(len(e.fields), 1))
	row, inRow := -1, false
	return func() (_ *engine.Batch, more bool, err error) {
		rows, cells := engine.MakeDirty[int32](b.Arena, size)[:0], engine.MakeDirty[string](b.Arena, len(items.cells)*size)
		for more = true; more && len(rows) < size; more = inRow || row+1 < b.Len {
			if !inRow {
				row++
				items.start(texts[row])
			}
			if inRow, err = items.next(); err != nil {
				return nil, false, b.CellError(row, e.column, e.name, err)
			}
			for i, cell := range items.cells {
				cells[i*size+len(rows)] = cell
			}
			rows = append(rows, int32(row))
		}
		piece, added := b.Take(rows), make([]engine.Column, len(items.cells))
		for i := range added {
			added[i] = piece.TextColumn(cells[i*size:][:len(rows)])
		}
		piece.Columns = slices.Replace(piece.Columns, e.column, e.column+1, added...)
		return piece, more, nil
	}, nil
}

// itemReader reads the items of one cell after another.
type itemReader struct {
	fields jsontext.Fields
	cells  []string // of the last item

	array, rest string
}

func (r *itemReader) start(cell string) {
	r.array = strings.TrimSpace(cell)
	r.rest = r.array
}

// next reads an item, which is null if the cell has none, and reports whether another follows.
func (r *itemReader) next() (more bool, err error) {
	if jsontext.IsArray(r.array) {
		if item, rest := jsontext.Cut(r.rest, &r.fields); item != "" || rest == "" {
			r.rest = rest
			return rest != "", r.read(item)
		}
	}
	if scalar.IsMissing(r.array) {
		return false, r.read("")
	}
	return false, fmt.Errorf("%s is not a JSON array; correct the cell, take an array out of an object with json, "+
		"or split plain text with splitdown", phrase.Quote(r.array))
}

func (r *itemReader) read(item string) error {
	switch clear(r.cells); {
	case len(r.fields.Keys) == 0:
		r.cells[0] = jsontext.Text(item)
	case jsontext.IsObject(item):
		for i, field := range r.fields.Keys {
			raw := r.fields.Raws[i]
			if raw == "" && strings.Contains(field, ".") {
				raw = fieldOf(item, field)
			}
			r.cells[i] = jsontext.Text(raw)
		}
	case !jsontext.IsNull(item):
		return fmt.Errorf("the item %s has no fields; correct the cell, or leave fields out", phrase.Quote(item))
	}
	return nil
}

// fieldOf returns a member of an object as JSON. A key that has a dot in it goes before the path that it spells.
func fieldOf(object, field string) string {
	if value := jsontext.Member(object, field); value != "" {
		return value
	}
	if outer, inner, nested := strings.Cut(field, "."); nested {
		if value := jsontext.Member(object, outer); jsontext.IsObject(value) {
			return fieldOf(value, inner)
		}
	}
	return ""
}
