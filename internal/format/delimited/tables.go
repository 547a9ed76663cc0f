package delimited

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/phrase"
)

const maxTables = 10_000

type listed struct {
	layout.Table
	layout.Body
}

// listTables returns the file's tables. It can stop at a ragged row in the first.
func (t *Table) listTables(stopAtRagged bool) (tables []listed, err error) {
	err = t.readRows(func(r *rowReader) error {
		tables = nil
		finder := layout.NewFinder(r.next)
		next := finder.Header
		if t.found.Header.Cells != nil {
			next = func() (layout.Table, bool) { return t.headerAgain(finder) }
		}
		for found, ok := next(); ok; found, ok = finder.Header() {
			found.Header.Cells = cloneAll(found.Header.Cells)
			body := finder.SkipBody(stopAtRagged && len(tables) == 0)
			tables = append(tables, listed{found, body})
			if len(tables) > maxTables {
				return input.ErrorAt(t.name, found.Header.Line, "the file holds over %d tables, which is the limit", maxTables)
			}
			if body.After == nil {
				break
			}
			body.After.Cells = nil
		}
		return r.err
	})
	return tables, err
}

// cloneAll lets go of the window that the cells were read from.
func cloneAll(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.Clone(cell)
	}
	return cells
}

// explain returns the error for a row of another width, which may be the start of another table.
func (t *Table) explain(ragged *widthError) error {
	if t.options.Table != "" || t.options.NoHeader {
		return ragged.plain()
	}
	tables, _ := t.listTables(true)
	if len(tables) < 2 {
		return ragged.plain()
	}
	advice := "set table to the number or the title of the one to read"
	if t.options.HeaderLine > 0 {
		advice = "in place of header_row, " + advice
	}
	return input.ErrorAt(t.name, tables[1].Header.Line, "the file holds %d tables: %s; %s",
		len(tables), describe(tables), advice)
}

func describe(tables []listed) string {
	const most = 20
	var parts []string
	for i, found := range tables[:min(len(tables), most)] {
		part := strconv.Itoa(i + 1)
		if len(found.Titles) > 0 {
			part += " " + phrase.Quote(found.Titles[len(found.Titles)-1])
		}
		names := phrase.Quote(strings.Join(found.Header.Cells, ","))
		parts = append(parts, fmt.Sprintf("%s (line %d: %s)", part, found.Header.Line, names))
	}
	if len(tables) > most {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}

// chooseTable finds the table that the options name.
func (t *Table) chooseTable() error {
	tables, err := t.listTables(false)
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		return t.findHeader()
	}
	chosen := matching(tables, t.options.Table)
	if len(chosen) != 1 {
		return fmt.Errorf("%s: table = %s names %d of the file's tables; set it to the number of one of these: %s",
			t.name, phrase.Quote(t.options.Table), len(chosen), describe(tables))
	}
	t.found = tables[chosen[0]].Table
	if chosen[0]+1 < len(tables) {
		t.end = tables[chosen[0]].After.Offset
	}
	for _, other := range slices.Delete(tables, chosen[0], chosen[0]+1) {
		t.others.Merge(other.Above)
		t.others.Add(other.Header.Line, 1)
		t.others.Merge(other.Rows)
	}
	return nil
}

// matching returns the tables with this number; else with this title; else with this first column.
func matching(tables []listed, choice string) []int {
	if number, err := strconv.Atoi(choice); err == nil && number >= 1 && number <= len(tables) {
		return []int{number - 1}
	}
	folded := engine.FoldName(choice)
	isChoice := func(name string) bool { return engine.FoldName(name) == folded }
	var titled, headed []int
	for i, found := range tables {
		if slices.ContainsFunc(found.Titles, isChoice) {
			titled = append(titled, i)
		}
		if isChoice(found.Header.Cells[0]) {
			headed = append(headed, i)
		}
	}
	if titled == nil {
		return headed
	}
	return titled
}
