// Package delimited reads CSV and its kin, as people really export them.
//
// Opening a file reads it record by record as far as the header. The rows under it are then cut into chunks, and
// each chunk is indexed and checked on its own core. A chunk that is already in the engine's form becomes a batch
// as it is; any other is rewritten once. Only the few rows at either end are tested for being something other than data.
package delimited

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/phrase"
)

// Options override what would be worked out from the text.
type Options struct {
	// Separator is 0 if it is to be found.
	Separator byte
	// HeaderLine counts from 1, or is 0 if the header is to be found.
	HeaderLine int
	// NoHeader says that the first line is a row, and the columns have no names.
	NoHeader bool
	// Table is a table's number or title, if the file has several.
	Table string
	layout.Settings
	// IsSheet says that the text was made from a spreadsheet: its dialect is known, and each record is one line.
	IsSheet bool
}

// Table is one table in delimited text.
type Table struct {
	dialect
	name    string
	open    input.Opener
	options Options
	ahead   *input.Lookahead

	top     position // after a "sep=" line
	found   layout.Table
	others  layout.Tally // the rows of the tables that were not chosen
	middle  position     // after the edge at the start
	end     int64
	trimmer *layout.Trimmer
	width   int // without unnamed, empty last columns

	hadComma atomic.Bool // see [Table.HadNoDecimalComma]

	mu   sync.Mutex
	left leftOut
}

// Open finds the header in text that is UTF-8 without a byte-order mark.
func Open(name string, open input.Opener, options Options, ahead *input.Lookahead) (*Table, error) {
	t := &Table{name: name, open: open, options: options, ahead: ahead, top: position{line: 1}, end: math.MaxInt64}
	if options.IsSheet {
		t.dialect = dialect{separator: ',', linesAreRecords: true}
	} else if err := t.readRows(t.findDialect); err != nil {
		return nil, err
	}
	find := t.findHeader
	if options.Table != "" {
		find = t.chooseTable
	}
	if err := find(); err != nil {
		return nil, err
	}
	if err := t.readRows(t.readHead); err != nil {
		return nil, err
	}
	return t, t.dropEmptyColumns()
}

// readRows calls read with a new pass over the records.
func (t *Table) readRows(read func(*rowReader) error) error {
	return t.ahead.Do(func(run *engine.Run) error {
		text, err := t.open()
		if err != nil {
			return err
		}
		defer text.Close()
		text = input.Until(run.Context(), text)
		if _, err := io.CopyN(io.Discard, text, t.top.offset); err != nil {
			return fmt.Errorf("reading %s again: %w", t.name, err)
		}
		return read(&rowReader{dialect: t.dialect, name: t.name, r: text, at: t.top})
	})
}

func (t *Table) findHeader() error {
	for _, find := range t.waysToHeader() {
		var ok bool
		err := t.readRows(func(r *rowReader) error {
			finder := layout.NewFinder(r.next)
			if t.found, ok = find(finder); ok {
				return cmp.Or(r.tooManyBlanks, t.checkHeader(finder.Sample(t.end)))
			}
			return r.err
		})
		if ok || err != nil {
			return err
		}
	}
	switch {
	case t.found.Above.Count == 0:
		return input.ErrorAt(t.name, 1, "the file is empty; it needs at least a header")
	case t.found.Above.Count > layout.MaxTitles && t.options.HeaderLine == 0:
		return input.ErrorAt(t.name, 1, "the file starts with over %d comments, which is the limit; "+
			"set header_row to the header's line", layout.MaxTitles)
	case t.options.HeaderLine > 0:
		return input.ErrorAt(t.name, 1, "the file ends before line %d; set header_row to the header's line", t.options.HeaderLine)
	}
	return input.ErrorAt(t.name, 1, "the file holds only comments; if one is the header, set header_row to its line")
}

// waysToHeader returns the searches to try in turn.
func (t *Table) waysToHeader() []headerSearch {
	switch {
	case t.options.NoHeader:
		return []headerSearch{func(f *layout.Finder) (layout.Table, bool) { return f.NoHeader(t.options.SkipFirst) }}
	case t.options.HeaderLine > 0:
		given := func(f *layout.Finder) (layout.Table, bool) { return f.HeaderAt(int64(t.options.HeaderLine)) }
		return []headerSearch{given}
	case t.separator == noSeparator:
		return []headerSearch{(*layout.Finder).HeaderUnderComments}
	}
	return []headerSearch{(*layout.Finder).Header, (*layout.Finder).HeaderUnderComments}
}

type headerSearch func(*layout.Finder) (layout.Table, bool)

// readHead reads the header and the rows under it that may be totals.
func (t *Table) readHead(r *rowReader) error {
	finder := layout.NewFinder(r.next)
	if _, ok := t.headerAgain(finder); !ok {
		return cmp.Or(r.err, fmt.Errorf("reading %s again: %w", t.name, io.ErrUnexpectedEOF))
	}
	t.width = len(t.found.Header.Cells)
	t.trimmer = &layout.Trimmer{
		Settings: t.options.Settings, Source: t.name, Header: t.found.Header, Ahead: t.ahead, Survey: t.survey,
	}
	if err := finder.ReadHead(t.trimmer, t.end); err != nil {
		return err
	}
	t.middle = r.at
	if row, ok := finder.Peek(0); ok {
		t.middle = positionOf(row)
	}
	return r.tooManyBlanks
}

// headerAgain moves a new finder past the header that was found.
func (t *Table) headerAgain(finder *layout.Finder) (layout.Table, bool) {
	if t.options.NoHeader {
		return finder.NoHeader(t.options.SkipFirst)
	}
	return finder.HeaderAt(t.found.Header.Line)
}

// checkHeader refuses a header that looks like data, unless the options say that it is the header.
func (t *Table) checkHeader(below []layout.Row) error {
	header := t.found.Header
	switch {
	case t.options.HeaderLine > 0 || t.options.NoHeader:
	case t.options.Separator == 0 && !t.options.IsSheet && t.found.Above.Count > 0 && header.IsNumbers():
		return input.ErrorAt(t.name, header.Line, "the first line that is no title holds only numbers; set header_row "+
			`to the header's line, and delimiter = ";" if the file has one column with decimal commas`)
	case header.HoldsData(append(below, layout.Row{})[0]):
		return input.ErrorAt(t.name, header.Line, "the line %s holds dates or numbers, as a row of data does; "+
			`set header_row = "none" if the file has no header, or header_row = %d if this is the header`,
			phrase.Quote(strings.Join(header.Cells, ",")), header.Line)
	}
	return nil
}

// Header returns the columns, with their names as written.
func (t *Table) Header() engine.Header { return engine.NewHeader(t.found.Header.Cells[:t.width]...) }

// HeaderLine returns the line of the header.
func (t *Table) HeaderLine() int64 { return t.found.Header.Line }

// UsesSemicolons reports a file of the kind that is saved where the decimal mark is often a comma.
func (t *Table) UsesSemicolons() bool { return t.separator == ';' }

// HadNoDecimalComma promises that no cell that has been read so far has a comma before a digit.
func (t *Table) HadNoDecimalComma() bool { return !t.hadComma.Load() }
