package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	gap = "  "
	// maxCellWidth is where a cell is cut on a terminal.
	maxCellWidth = 48
)

// Table prints rows under a header, in aligned columns. Cells are escaped, and a column of numbers is set to the
// right. On a terminal, long cells are cut and the columns that do not fit follow in a further table.
func (o *Output) Table(header []string, rows [][]string) {
	columns := make([]column, len(header))
	for c, name := range header {
		columns[c] = o.column(name, rows, c)
	}
	for len(columns) > 0 {
		fitting := o.fitting(columns)
		o.printColumns(columns[:fitting])
		columns = columns[fitting:]
		if len(columns) > 0 {
			fmt.Fprintln(o)
		}
	}
}

// column is cells of equal width, the first of which is the name.
type column struct {
	cells []string
	width int
}

func (o *Output) column(name string, rows [][]string, position int) column {
	c := column{cells: []string{name}}
	for _, row := range rows {
		c.cells = append(c.cells, row[position])
	}
	filled := slices.DeleteFunc(slices.Clone(c.cells[1:]), func(cell string) bool { return cell == "" })
	numbers := len(filled) > 0 && !slices.ContainsFunc(filled, isText)
	for i, cell := range c.cells {
		c.cells[i] = Escape(cell)
		if o.Width > 0 {
			c.cells[i] = cut(c.cells[i], maxCellWidth)
		}
		c.width = max(c.width, uniseg.StringWidth(c.cells[i]))
	}
	for i, cell := range c.cells {
		padding := strings.Repeat(" ", c.width-uniseg.StringWidth(cell))
		c.cells[i] = cell + padding
		if numbers {
			c.cells[i] = padding + cell
		}
	}
	return c
}

func isText(cell string) bool {
	return strings.Trim(strings.TrimPrefix(cell, "-"), "0123456789.,%") != ""
}

// cut shortens text to a width, between whole characters.
func cut(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end, used := 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		used += characters.Width()
		if used >= width {
			break
		}
		_, end = characters.Positions()
	}
	return text[:end] + "…"
}

// fitting returns how many of the columns go side by side, which is at least one.
func (o *Output) fitting(columns []column) int {
	used := columns[0].width
	for n, c := range columns[1:] {
		used += len(gap) + c.width
		if o.Width > 0 && used > o.Width {
			return n + 1
		}
	}
	return len(columns)
}

func (o *Output) printColumns(columns []column) {
	var text strings.Builder
	cells := make([]string, len(columns))
	for row := range columns[0].cells {
		for c := range columns {
			cells[c] = columns[c].cells[row]
		}
		line := strings.TrimRight(strings.Join(cells, gap), " ")
		if row == 0 {
			line = o.paint(Bold, line)
		}
		text.WriteString(line + "\n")
	}
	fmt.Fprint(o, text.String())
}
