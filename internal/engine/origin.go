package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/scalar"
)

// Source is a file or stored extract that rows come from.
type Source struct {
	Name string
	// Notations has one entry per column; nil stands for PlainNotation throughout.
	Notations []*scalar.Notation
}

// Notation returns the notation of one column.
func (s *Source) Notation(column int) *scalar.Notation {
	if s.Notations == nil {
		return scalar.PlainNotation
	}
	return s.Notations[column]
}

// Place is a line of a source, counted from 1. Rows that a script made up have the zero Place.
type Place struct {
	Source string
	Line   int64
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Source, p.Line) }

// DataError is an error in the data, with its place.
type DataError struct {
	Place Place
	// Column is empty if the error is about the whole row.
	Column string
	Err    error

	position uint64 // the row's among [Batch.Positions], or 0
}

// PositionOf returns the position of the row that an error is about, or 0 if the row had none or there is no such row.
// It lets a step that takes rows out of order report the error that comes first.
func PositionOf(err error) uint64 {
	if data, ok := errors.AsType[*DataError](err); ok {
		return data.position
	}
	return 0
}

func (e *DataError) Error() string {
	message := e.Err.Error()
	if e.Column != "" {
		message = fmt.Sprintf("column %q: %s", e.Column, message)
	}
	if e.Place.Line > 0 {
		message = fmt.Sprintf("%s: %s", e.Place, message)
	}
	return message
}

func (e *DataError) Unwrap() error { return e.Err }

// origin says where a grid's rows came from. The zero value means nowhere.
type origin struct {
	sources []*Source
	// Each row has a mark, or else the rows are the lines of sources[0] from first on.
	marks Marker
	first int64
}

// Mark is a compact [Place]: an index into a list of sources, and a line. Line 0 is no place.
type Mark struct{ Source, Line uint32 }

// Marker gives the marks of some rows. It is asked only when a place or a notation is needed.
type Marker interface{ Mark(row int) Mark }

// Marks is a [Marker] that has one mark for each row.
type Marks []Mark

// Mark returns one of the marks.
func (m Marks) Mark(row int) Mark { return m[row] }

func lineMark(line int64) uint32 { return uint32(min(line, math.MaxUint32)) }

func (o *origin) mark(row int) Mark {
	switch {
	case o.marks != nil:
		return o.marks.Mark(row)
	case o.first > 0:
		return Mark{Line: lineMark(o.first + int64(row))}
	}
	return Mark{}
}

// HeldBatch returns rows that were kept as lines of [Batch.Encoded], with where they came from.
func HeldBatch(a *Arena, lines []string, width int, sources []*Source, marks Marker) *Batch {
	return (&grid{width: width, lines: lines, origin: origin{sources: sources, marks: marks}}).batch(a, len(lines))
}

// From records that a reader has just made the batch from consecutive lines of a source, starting at firstLine.
func (b *Batch) From(source *Source, firstLine int64) {
	b.setOrigin(origin{sources: []*Source{source}, first: firstLine})
}

// FromLines is [Batch.From] with a line number for each row.
func (b *Batch) FromLines(source *Source, lines []int64) {
	marks := MakeDirty[Mark](b.Arena, len(lines))
	for i, line := range lines {
		marks[i] = Mark{Line: lineMark(line)}
	}
	b.setOrigin(origin{sources: []*Source{source}, marks: Marks(marks)})
}

func (b *Batch) setOrigin(o origin) {
	b.anchor.grid.origin = o
	for i, column := range b.Columns {
		if column.grid == b.anchor.grid {
			continue
		}
		// This column has a grid to itself, in which it is column 0, so it needs a source with just its own notation.
		own := &Source{Name: o.sources[0].Name, Notations: []*scalar.Notation{o.sources[0].Notation(i)}}
		column.grid.origin = origin{sources: []*Source{own}, marks: o.marks, first: o.first}
	}
}

// Place returns the place that a mark stands for among some sources.
func (m Mark) Place(sources []*Source) Place {
	if m.Line == 0 {
		return Place{}
	}
	return Place{sources[m.Source].Name, int64(m.Line)}
}

func (c Column) place(row int) Place {
	return c.grid.origin.mark(c.row(row)).Place(c.grid.origin.sources)
}

// Place returns where a row came from.
func (b *Batch) Place(row int) Place { return b.anchor.place(row) }

// RowError returns err with the place of a row.
func (b *Batch) RowError(row int, err error) error { return b.dataError(row, b.Place(row), "", err) }

// CellError returns err with the place of a cell, which after a join may differ from that of its row.
func (b *Batch) CellError(row, column int, name string, err error) error {
	place := b.Columns[column].place(row)
	if place.Line == 0 {
		place = b.Place(row)
	}
	return b.dataError(row, place, name, err)
}

func (b *Batch) dataError(row int, place Place, column string, err error) error {
	e := &DataError{Place: place, Column: column, Err: err}
	if row < len(b.Positions) {
		e.position = b.Positions[row]
	}
	return e
}

// Notation returns the notation of the cell in a row of the column's batch.
func (c Column) Notation(row int) *scalar.Notation {
	o := &c.grid.origin
	if len(o.sources) == 0 {
		return scalar.PlainNotation
	}
	return o.sources[o.mark(c.row(row)).Source].Notation(c.index)
}

// SoleNotation returns the notation of all the column's cells, if they are known to share one.
func (c Column) SoleNotation() (*scalar.Notation, bool) {
	sources := c.grid.origin.sources
	if len(sources) == 0 {
		return scalar.PlainNotation, true
	}
	notation := sources[0].Notation(c.index)
	return notation, !slices.ContainsFunc(sources[1:], func(s *Source) bool { return s.Notation(c.index) != notation })
}

// Like returns a column that was just built from the cells of another, with that one's notations.
func (b *Batch) Like(built, from Column) Column {
	notation, ok := from.SoleNotation()
	if !ok {
		return b.WithNotations(built, from.Notation)
	}
	built.grid.origin = origin{sources: []*Source{{Notations: []*scalar.Notation{notation}}}}
	return built
}

// WithNotations returns a column that was just built from cells of several columns or rows, with each cell's notation.
func (b *Batch) WithNotations(built Column, notationOf func(row int) *scalar.Notation) Column {
	marks := Make[Mark](b.Arena, b.Len)
	o := origin{marks: Marks(marks)}
	known := map[*scalar.Notation]uint32{}
	var last *scalar.Notation
	var id uint32
	for row := range marks {
		if notation := notationOf(row); notation != last {
			var ok bool
			if id, ok = known[notation]; !ok {
				id = uint32(len(o.sources))
				known[notation], o.sources = id, append(o.sources, &Source{Notations: []*scalar.Notation{notation}})
			}
			last = notation
		}
		marks[row].Source = id
	}
	lines := built.encoded(b.Arena, b.Len, 1)
	return Column{grid: &grid{width: 1, lines: lines, unquoted: built.grid.unquoted, origin: o}}
}

// Cell is a text with the notation of the column that it came from, which says how to read 1.234 or 01/05/2026. The zero
// value is an empty cell.
type Cell struct {
	Text     string
	Notation *scalar.Notation
}

// CellColumn returns a column of cells that come from several columns or rows.
func (b *Batch) CellColumn(cells []Cell) Column {
	// An empty cell borrows the notation of another, so that most columns have only one.
	texts, spare := MakeDirty[string](b.Arena, len(cells)), scalar.PlainNotation
	for i, c := range cells {
		if texts[i] = c.Text; c.Text != "" {
			spare = c.Notation
		}
	}
	return b.WithNotations(b.TextColumn(texts), func(row int) *scalar.Notation {
		if texts[row] == "" {
			return spare
		}
		return cells[row].Notation
	})
}
