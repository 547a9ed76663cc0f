package destination

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// errKeepBlankTypes asks for another attempt, since a failed statement may have ended the transaction.
var errKeepBlankTypes = errors.New("the database refuses another type for a column that has never had a value")

// retype is a change of a column's type.
type retype struct {
	field      int // in the rows' header
	from, to   column
	keepValues bool
}

// prepareColumns creates the table, or adds and widens columns so that it holds cells of these types. It returns the SQL
// of the table to fill, all its columns, and whether a type has changed.
func (l *load) prepareColumns(old []column, types []typing.Type, c change) (table string, columns []column, retyped bool, err error) {
	columns = slices.Clone(old)
	var retypes []retype
	for i, field := range l.data.Rows.Header {
		if types[i].Kind == typing.Text && field.Fixed != engine.FixedText {
			types[i].Fixed = false // a cell from before the schema does not fit it
		}
		fresh := column{field.Name, l.typeFor(types[i]), field.Fixed, types[i].Unit, types[i].Kind == typing.Empty}
		at := l.find(old, field.Name)
		if at < 0 {
			columns = append(columns, fresh)
			continue
		}
		r, err := l.planColumn(i, old[at], fresh, types[i], c)
		if err != nil {
			return "", nil, false, err
		}
		if columns[at] = r.to; r.to.columnType != r.from.columnType {
			retypes = append(retypes, r)
		}
	}
	for _, r := range retypes {
		if err := l.retype(r, c); err != nil {
			return "", nil, false, err
		}
	}
	name, err := l.addColumns(columns[len(old):], len(old) == 0)
	if err != nil || len(retypes) == 0 && len(columns) == len(old) {
		return l.table(), columns, false, err
	}
	// The record has each type as the database describes it, to notice when someone else changes it.
	described, err := l.columnsOf(name)
	for _, d := range described {
		if at := l.find(columns, d.Name); at >= 0 {
			columns[at].SQL = d.SQL
		}
	}
	retyped = slices.ContainsFunc(retypes, func(r retype) bool { return !r.from.Blank })
	return l.prefix + column{Name: name}.sqlName(), columns, retyped, err
}

// planColumn decides what a column is to be. Fresh is what it would be in a new table.
func (l *load) planColumn(field int, old, fresh column, cells typing.Type, c change) (retype, error) {
	r := retype{field: field, from: old, to: old, keepValues: true}
	if r.to.Fixed = fresh.Fixed; cells.Kind == typing.Empty && old.Kind != typing.Empty {
		return r, nil
	}
	// Numbers lose their currency signs, so those that stay must have had the same.
	sameUnit := func(cells typing.Type) bool {
		return old.Unit == "" || cells.Unit == "" || old.Unit == cells.Unit || l.data.Layout.Split == Whole
	}
	if r.to.Blank = false; cells.Unit != "" {
		r.to.Unit = cells.Unit
	}
	wider, canWiden := l.widen(old.columnType, cells)
	switch {
	case old.Blank && !l.keepBlankTypes && !old.isLike(cells):
		r.to.columnType, r.keepValues = fresh.columnType, false
	case cells.Fixed && !old.isLike(cells) && !canWiden && fresh.Kind != old.Kind && !old.Blank:
		// The script has chosen another type. Only text can take over the values, but most tables are sent them again.
		r.to.columnType, r.keepValues = fresh.columnType, fresh.Kind == typing.Text
		if !r.keepValues && (l.commitsDDL || l.data.Layout.Split == ByExtract || l.to.Adopt) {
			return r, fmt.Errorf("column %q is %s, but schema makes it %s; change it in the database, or drop the table to have it filled again",
				old.Name, old.describe(), fresh.describe())
		}
	case old.Kind == typing.Empty:
		return r, fmt.Errorf("column %q is %s, which weft does not load; change it in the database to %s", old.Name, old.SQL, fresh.describe())
	case old.holds(cells) && (sameUnit(cells) || !old.isNumber()):
	case canWiden && sameUnit(cells):
		r.to.columnType = wider
	default:
		// Cells such as n/a make a column text, and yet fit any type.
		return r, l.findMisfit(field, old, c, func(cells typing.Type) bool {
			_, canWiden := l.widen(old.columnType, cells)
			return (old.holds(cells) || canWiden) && sameUnit(cells)
		})
	}
	return r, nil
}

func (l *load) retype(r retype, c change) error {
	refusal := l.alter(l.session, r.from, r.to, r.keepValues)
	if refusal == nil {
		return nil
	}
	if r.from.Blank && !l.keepBlankTypes {
		return errKeepBlankTypes
	}
	refusal = fmt.Errorf("the database refuses to make column %q %s: %w", r.from.Name, r.to.describe(), refusal)
	if misfit := l.findMisfit(r.field, r.from, c, r.from.holds); misfit != nil {
		return fmt.Errorf("%w (%w)", misfit, refusal)
	}
	return fmt.Errorf("%w; change that or the script's schema, or drop the table to have it filled again", refusal)
}

// findMisfit returns an error for the first cell from which on a column's cells no longer fit.
func (l *load) findMisfit(field int, col column, c change, fits func(typing.Type) bool) error {
	profile := typing.NewProfile(l.declaredType(l.data.Rows.Header[field], []column{col}))
	return l.rows(c).Each(l.run, engine.InOrder(func(b *engine.Batch) error {
		cells, whole := b.Texts(field), profile
		if whole.Add(b, field); fits(whole.Type()) {
			profile = whole
			return nil
		}
		for row, cell := range cells {
			if scalar.IsMissing(cell) {
				continue
			}
			if profile.Add(b.Slice(row, row+1), field); !fits(profile.Type()) {
				return col.misfit(b, row, field)
			}
		}
		return nil
	}))
}

// addColumns adds columns to the table, or creates it. It returns the name under which the table is filled.
func (l *load) addColumns(columns []column, create bool) (name string, err error) {
	var statements []string
	if name = l.name; !create {
		for _, c := range columns {
			statements = append(statements, "ALTER TABLE "+l.table()+" ADD COLUMN "+c.definition())
		}
		return name, l.do(statements...)
	}
	table := l.table()
	if l.commitsDDL {
		name, table = ownPrefix+l.id(), l.own(l.id())
		statements = append(statements, "DROP TABLE IF EXISTS "+table) // what a killed load has left
	}
	return name, l.do(append(statements, "CREATE TABLE "+table+" ("+sqlList(columns, column.definition)+")"+l.types.tableOptions)...)
}
