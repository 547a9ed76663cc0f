package delimited

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/phrase"
)

// leftOut is what a pass found under the header that is not data.
type leftOut struct {
	rows     []layout.Row
	blanks   layout.Tally
	complete bool // the pass reached the end
}

// dropEmptyColumns leaves out last columns that have neither a name nor a cell that is filled.
func (t *Table) dropEmptyColumns() error {
	width, needed := t.width, max(t.found.Header.Extent(), 1)
	if needed == width || t.options.NoHeader {
		return nil
	}
	isFilled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	var tail []layout.Row
	visit := func(b *engine.Batch) error {
		for column := needed; column < width; column++ {
			if slices.ContainsFunc(b.Texts(column), isFilled) {
				needed = column + 1
			}
		}
		if needed == width {
			return engine.ErrEnough
		}
		return nil
	}
	err := t.ahead.Do(func(run *engine.Run) (err error) {
		tail, err = t.survey(run, engine.InOrder(visit))
		return err
	})
	if err != nil && !errors.Is(err, engine.ErrEnough) {
		return err
	}
	for _, row := range slices.Concat(t.trimmer.Head, tail) {
		if len(row.Cells) == width {
			needed = max(needed, row.Extent())
		}
	}
	if needed > t.found.Cells {
		return input.ErrorAt(t.name, t.found.Header.Line, "the header has %s, but some rows have a value in cell %d; "+
			"quote cells that hold the separator, or name the column", cellCount(t.found.Cells), needed)
	}
	t.width = needed
	return nil
}

// Skipped is one kind of thing in a file that was not taken for data.
type Skipped struct {
	// Rows is 0 if what was skipped is columns.
	Rows int `json:"rows"`
	// Reason says what they are, so that it can follow their number.
	Reason string `json:"reason"`
	// Lines are the first few of the rows.
	Lines []int64 `json:"lines,omitempty"`
}

// String returns a phrase such as "2 total rows (lines 8, 9)".
func (s Skipped) String() string {
	if s.Rows == 0 {
		return s.Reason
	}
	lines := make([]string, len(s.Lines))
	for i, line := range s.Lines {
		lines[i] = strconv.FormatInt(line, 10)
	}
	if s.Rows > len(lines) {
		lines = append(lines, "…")
	}
	return fmt.Sprintf("%d %s (%s %s)", s.Rows, s.Reason, plural(s.Rows, "line", "lines"), strings.Join(lines, ", "))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Skipped returns what has been left out.
func (t *Table) Skipped() (all []Skipped) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var blanks layout.Tally
	var byRole [layout.Requested + 1]layout.Tally
	blanks.Merge(t.left.blanks)
	for _, row := range t.left.rows {
		if row.IsBlank() {
			blanks.Add(row.Line, row.Blanks)
		} else {
			byRole[row.Role.Settled()].Add(row.Line, 1)
		}
	}
	add := func(lines layout.Tally, one, many string) {
		if lines.Count > 0 {
			all = append(all, Skipped{lines.Count, plural(lines.Count, one, many), lines.Lines})
		}
	}
	add(t.found.Above, "title line above the header", "title lines above the header")
	add(byRole[layout.HeaderLine], "further header line", "further header lines")
	add(byRole[layout.Requested], "row by skip_first or skip_last", "rows by skip_first or skip_last")
	add(byRole[layout.Total], "total row", "total rows")
	add(byRole[layout.Note], "footer line", "footer lines")
	add(blanks, "blank line", "blank lines")
	add(t.others, "line of another table", "lines of other tables")
	if n := len(t.found.Header.Cells) - t.width; n > 0 {
		all = append(all, Skipped{Reason: phrase.Count(n, "unnamed, empty last column")})
	}
	return all
}

// TotalRows returns the cells of the totals that have been dropped. They too show how numbers are written.
func (t *Table) TotalRows() [][]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var rows [][]string
	for _, row := range t.left.rows {
		if row.Role.Settled() == layout.Total && len(row.Cells) >= t.width {
			rows = append(rows, row.Cells[:t.width])
		}
	}
	return rows
}
