package blocks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// Misreadings compares the table with a file that holds its cells. The file has no notations, only the evidence of the
// cells that are left, so 2.206 may read otherwise from it. The result has a warning for each column where that would
// happen without an error.
func (t *Table) Misreadings(run *engine.Run, open func() (*format.File, error)) ([]string, error) {
	if !slices.ContainsFunc(t.Columns, Column.isDoubtful) {
		return nil, nil
	}
	file, err := open()
	if err != nil {
		return nil, nil // a file that cannot be read is not misread
	}
	defer file.Close()
	copied := notationsByName(run, file.Stream())
	warnings := make([]string, len(t.Columns))
	var turn engine.Turn
	err = t.Stream().Each(run, func(b *engine.Batch) error {
		own := engine.Make[string](b.Arena, len(t.Columns))
		for c, column := range t.Columns {
			if notation := copied[strings.TrimSpace(column.Name)]; notation != nil && column.isDoubtful() {
				own[c] = firstMisreading(b, c, column.Name, notation)
			}
		}
		return turn.Do(b, func() error {
			for c := range warnings {
				warnings[c] = cmp.Or(warnings[c], own[c])
			}
			return nil
		})
	})
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" }), err
}

func (c Column) isDoubtful() bool { return len(c.Notations) > 0 }

// notationsByName returns the notations of a file's columns, or none if it has no row that can be read.
func notationsByName(run *engine.Run, file engine.Rows) map[string]*scalar.Notation {
	notations := map[string]*scalar.Notation{}
	_ = file.Each(run, engine.InOrder(func(b *engine.Batch) error {
		for c, field := range file.Header {
			notations[field.Name] = b.Columns[c].Notation(0)
		}
		return engine.ErrEnough
	}))
	return notations
}

func firstMisreading(b *engine.Batch, column int, name string, copied *scalar.Notation) string {
	for row, cell := range b.Texts(column) {
		stored := b.Columns[column].Notation(row)
		var difference, setting, instruction string
		if _, _, err := scalar.ParseNumber(cell, scalar.UnknownMark); errors.Is(err, scalar.ErrDoubtful) {
			difference, setting, instruction = compare(cell, stored.Number, copied.Number), "decimal", "convertnumbers"
		} else if _, _, err := scalar.ParseDate(cell, scalar.UnknownOrder); errors.Is(err, scalar.ErrDoubtful) {
			difference, setting, instruction = compare(cell, stored.Date, copied.Date), "date_order", "convertdates"
		}
		if difference != "" {
			return fmt.Sprintf("%s in %s %s; tell its reader the %s, or use %s before the rows are stored",
				phrase.Quote(cell), phrase.Quote(name), difference, setting, instruction)
		}
	}
	return ""
}

// compare says how the two readings of a cell differ, or nothing if they agree or the copy gives an error.
func compare[T fmt.Stringer](cell string, stored, copied func(string) (T, error)) string {
	got, err := copied(cell)
	if err != nil {
		return ""
	}
	want, err := stored(cell)
	switch {
	case err != nil:
		return fmt.Sprintf("can be read in two ways, but from the export it would be taken for %s", got)
	case want.String() != got.String():
		return fmt.Sprintf("means %s, but from the export it would be read as %s", want, got)
	}
	return ""
}
