// Package delimited reads CSV and its kin, as people really export them.
//
// Opening a file reads it record by record as far as the header. The rows under it are then cut into chunks, and
// each chunk is indexed and checked on its own core. A chunk that is already in the engine's form becomes a batch
// as it is; any other is rewritten once. Only the few rows at either end are tested for being totals or a footer.
package delimited

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/weft/weft/extracts/format/internal/input"
	"github.com/weft/weft/extracts/format/internal/layout"
	"github.com/weft/weft/extracts/table"
)

// Options override what would be worked out from the text.
type Options struct {
	// Separator is 0 if it is to be found.
	Separator byte
	// HeaderLine counts from 1, or is 0 if the header is to be found.
	HeaderLine int
	// Table is a table's number or title, if the file has several.
	Table  string
	Totals layout.Totals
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
	text, err := t.textFrom(t.top)
	if err != nil {
		return err
	}
	defer text.Close()
	return read(&rowReader{dialect: t.dialect, name: t.name, r: text, at: t.top})
}

// textFrom starts a pass over the text.
func (t *Table) textFrom(at position) (io.ReadCloser, error) {
	text, err := t.open()
	if err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, text, at.offset); err != nil {
		_ = text.Close()
		return nil, fmt.Errorf("reading %s again: %w", t.name, err)
	}
	return text, nil
}

func (t *Table) findDialect(r *rowReader) error {
	if r.grow(); r.err != nil {
		return r.err
	}
	if err := checkIsText(r.name, r.window); err != nil {
		return err
	}
	if t.options.HeaderLine == 0 && looksLikeJSON(r.window) {
		return input.ErrorAt(r.name, 1, `the file starts like JSON; set format = "json", or if it is CSV give header_row`)
	}
	declared := r.takeSeparatorLine()
	t.top = r.at
	// What stands above a given header has no say in the separator.
	r.separator = noSeparator
	for r.at.line < int64(t.options.HeaderLine) {
		found, _, ok := r.peek()
		if !ok {
			break
		}
		r.advance(found.size)
	}
	separators, given := "\t;|,", cmp.Or(t.options.Separator, declared)
	if given != 0 {
		separators = string(given)
	}
	r.err = nil // A fault is found again, and told better, once cells are split.
	err := r.sniff(separators, given != 0)
	t.dialect = r.dialect
	return err
}

// looksLikeJSON recognises objects, whose lines would pass for a header and rows.
func looksLikeJSON(start string) bool {
	const glance = 256
	bare := strings.Join(strings.Fields(start[:min(len(start), glance)]), "")
	return bare == "[]" || strings.HasPrefix(strings.TrimPrefix(bare, "["), `{"`)
}

// checkIsText refuses UTF-16 without a byte-order mark, which would pass for UTF-8, and files of other formats.
func checkIsText(name, start string) error {
	for magic, format := range map[string]string{
		"PK\x03\x04": "xlsx", "PAR1\x15": "parquet", "\x1f\x8b\x08": "csv.gz", "\x28\xb5\x2f\xfd": "csv.zst",
	} {
		if strings.HasPrefix(start, magic) {
			return input.ErrorAt(name, 1, "the file is not text; if it is %s, set format = %q", format, format)
		}
	}
	if strings.HasPrefix(start, "\xd0\xcf\x11\xe0") {
		return input.ErrorAt(name, 1, "the file is an old or a protected workbook; save it as .xlsx or .csv")
	}
	if line, _, _ := strings.Cut(start, "\n"); strings.IndexByte(line, 0) >= 0 {
		return input.ErrorAt(name, 1, "the first line holds zero bytes, as UTF-16 without a byte-order mark does; "+
			`set encoding to what the file was saved in, such as encoding = "utf-16le"`)
	}
	return nil
}

func (t *Table) findHeader() error {
	ways := []func(*layout.Finder) (layout.Table, bool){(*layout.Finder).Header, (*layout.Finder).HeaderUnderComments}
	if t.separator == noSeparator {
		ways = ways[1:]
	}
	if line := int64(t.options.HeaderLine); line > 0 {
		ways = append(ways[:0], func(f *layout.Finder) (layout.Table, bool) { return f.HeaderAt(line) })
	}
	for _, find := range ways {
		var ok bool
		err := t.readRows(func(r *rowReader) error {
			if t.found, ok = find(layout.NewFinder(r.next)); ok {
				return t.checkHeader()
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
	case t.options.HeaderLine > 0:
		return input.ErrorAt(t.name, 1, "the file ends before line %d; set header_row to the header's line", t.options.HeaderLine)
	}
	return input.ErrorAt(t.name, 1, "the file holds only comments; if one is the header, set header_row to its line")
}

// readHead reads the header and the rows under it that may be totals.
func (t *Table) readHead(r *rowReader) error {
	finder := layout.NewFinder(r.next)
	if _, ok := finder.HeaderAt(t.found.Header.Line); !ok {
		return cmp.Or(r.err, fmt.Errorf("reading %s again: %w", t.name, io.ErrUnexpectedEOF))
	}
	here := func() position {
		if row, ok := finder.Peek(0); ok {
			return positionOf(row)
		}
		return r.at
	}
	t.width = len(t.found.Header.Cells)
	head := finder.Head(t.end)
	t.middle = here()
	t.trimmer = &layout.Trimmer{Source: t.name, Width: t.width, Totals: t.options.Totals, Head: head, Survey: t.survey}
	return nil
}

// checkHeader refuses a first row of numbers under a title, which is how one column of decimal commas would read.
func (t *Table) checkHeader() error {
	if t.options.HeaderLine > 0 || t.options.Separator != 0 || t.options.IsSheet ||
		t.found.Above.Count == 0 || !t.found.Header.IsNumbers() {
		return nil
	}
	return input.ErrorAt(t.name, t.found.Header.Line, "the first line that is no title holds only numbers; set header_row "+
		`to the header's line, and delimiter = ";" if the file has one column with decimal commas`)
}

// Header returns the columns, with their names as written.
func (t *Table) Header() table.Header { return table.NewHeader(t.found.Header.Cells[:t.width]...) }

// HeaderLine returns the line of the header.
func (t *Table) HeaderLine() int64 { return t.found.Header.Line }

// UsesSemicolons reports a file of the kind that is saved where the decimal mark is often a comma.
func (t *Table) UsesSemicolons() bool { return t.separator == ';' }
