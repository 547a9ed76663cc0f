package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/format/typedcsv"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// Settings settle what a file leaves open. The zero value works everything out from the file.
type Settings struct {
	// Format is one of [Names], in place of the file's extension.
	Format string `toml:"format,omitempty" json:"format,omitempty"`
	// Encoding is a name such as "windows-1252", for text that is not UTF-8 and has no byte-order mark.
	Encoding string `toml:"encoding,omitempty" json:"encoding,omitempty"`
	// Delimiter is one ASCII character, or "comma", "semicolon", "tab" or "pipe".
	Delimiter string `toml:"delimiter,omitempty" json:"delimiter,omitempty"`
	// HeaderRow is the header's line, counted from 1, or [NoHeader].
	HeaderRow HeaderRow `toml:"header_row,omitempty" json:"header_row,omitempty"`
	// SkipFirst and SkipLast leave out exactly that many rows under the header and at the end, and turn guessing off
	// there. "0" keeps every row.
	SkipFirst RowCount `toml:"skip_first,omitempty" json:"skip_first,omitempty"`
	SkipLast  RowCount `toml:"skip_last,omitempty" json:"skip_last,omitempty"`
	// Table is a table's number, counted from 1, or its title.
	Table string `toml:"table,omitempty" json:"table,omitempty"`
	// Sheet is a sheet's name, or its number counted from 1.
	Sheet string `toml:"sheet,omitempty" json:"sheet,omitempty"`
	// Member is the name of a file in a .zip, or a pattern that matches one.
	Member string `toml:"member,omitempty" json:"member,omitempty"`
	// Records is the path to the rows in JSON, such as "result.rows".
	Records string `toml:"records,omitempty" json:"records,omitempty"`
	// Totals is "keep" to keep all total rows, or "drop" to drop the unclear ones too.
	Totals string `toml:"totals,omitempty" json:"totals,omitempty"`
	// Decimal is the decimal mark: "." or ",".
	Decimal string `toml:"decimal,omitempty" json:"decimal,omitempty"`
	// DateOrder says how 01/05/2026 reads: "dmy" or "mdy".
	DateOrder string `toml:"date_order,omitempty" json:"date_order,omitempty"`
}

// HeaderRow is the line of a header, or [NoHeader]. Zero is not set.
type HeaderRow int

// NoHeader says that a file has no header. As text it is "none".
const NoHeader HeaderRow = math.MinInt32

// MarshalText writes a number or "none".
func (h HeaderRow) MarshalText() ([]byte, error) {
	if h == NoHeader {
		return []byte("none"), nil
	}
	return strconv.AppendInt(nil, int64(h), 10), nil
}

// UnmarshalText reads a number or "none".
func (h *HeaderRow) UnmarshalText(text []byte) error {
	line, err := strconv.Atoi(string(text))
	if strings.EqualFold(string(text), "none") {
		line = int(NoHeader)
	} else if err != nil {
		return fmt.Errorf("header_row cannot be %s; use %s", phrase.Quote(string(text)), wantedHeaderRow)
	}
	*h = HeaderRow(line)
	return nil
}

const wantedHeaderRow = `the header's line, counting from 1, or "none"`

// MarshalJSON writes a line as a number, which is how manifests have always stored it.
func (h HeaderRow) MarshalJSON() ([]byte, error) {
	if h == NoHeader {
		return []byte(`"none"`), nil
	}
	return h.MarshalText()
}

// UnmarshalJSON reads what MarshalJSON writes.
func (h *HeaderRow) UnmarshalJSON(text []byte) error { return h.UnmarshalText(bytes.Trim(text, `"`)) }

// RowCount is a number of rows in digits, so that "0" differs from a count that is not set.
type RowCount string

// UnmarshalText lets TOML give the count as a number.
func (c *RowCount) UnmarshalText(text []byte) error {
	*c = RowCount(text)
	return nil
}

// Validate reports every setting whose value means nothing.
func (s Settings) Validate() error {
	_, err := s.parse()
	return err
}

// choices are settings with their values understood.
type choices struct {
	layout   delimited.Options
	encoding encoding.Encoding // nil for UTF-8
	sheet    string
	records  string
	decimal  scalar.DecimalMark
	order    scalar.DateOrder
}

func (s Settings) parse() (choices, error) {
	c := choices{sheet: s.Sheet, records: s.Records, layout: delimited.Options{
		HeaderLine: max(int(s.HeaderRow), 0), NoHeader: s.HeaderRow == NoHeader, Table: s.Table,
	}}
	var invalid []error
	check := func(ok bool, name, value, want string) {
		if !ok && value != "" {
			invalid = append(invalid, fmt.Errorf("%s cannot be %s; use %s", name, phrase.Quote(value), want))
		}
	}
	_, known := kindNamed(s.Format)
	check(known || s.namesZip() || s.Format == typedcsv.Format, "format", s.Format, phrase.QuoteAll(Names(), "or"))
	if s.Encoding != "" {
		c.encoding, known = encodingNamed(s.Encoding)
		check(known, "encoding", s.Encoding, `a name such as "windows-1252", "iso-8859-2", "utf-16le" or "shift_jis"`)
	}
	c.layout.Separator = separatorNamed(s.Delimiter)
	check(c.layout.Separator != 0, "delimiter", s.Delimiter, `one ASCII character other than a quote, or "tab"`)
	check(s.HeaderRow >= 0 || c.layout.NoHeader, "header_row", fmt.Sprint(s.HeaderRow), wantedHeaderRow)
	count := func(name string, value RowCount) *layout.Count {
		n, err := strconv.Atoi(string(value))
		check(err == nil && n >= 0 && n <= layout.MaxEdgeRows, name, string(value),
			fmt.Sprintf("a number of rows from 0 to %d", layout.MaxEdgeRows))
		if err != nil {
			return nil
		}
		return new(layout.Count(n))
	}
	c.layout.SkipFirst, c.layout.SkipLast = count("skip_first", s.SkipFirst), count("skip_last", s.SkipLast)
	c.layout.Totals = layout.Totals(strings.ToLower(s.Totals))
	check(c.layout.Totals == layout.KeepTotals || c.layout.Totals == layout.DropTotals, "totals", s.Totals, `"keep" or "drop"`)
	c.decimal = markNames[strings.ToLower(s.Decimal)]
	check(c.decimal != scalar.UnknownMark, "decimal", s.Decimal, `"." or ","`)
	c.order = orderNames[strings.ReplaceAll(strings.ToLower(s.DateOrder), "_", "-")]
	check(c.order != scalar.UnknownOrder, "date_order", s.DateOrder, `"dmy" or "mdy"`)
	if s.HeaderRow != 0 && s.Table != "" {
		invalid = append(invalid, errors.New("header_row and table both say where the header is; set only one"))
	}
	return c, errors.Join(invalid...)
}

func encodingNamed(name string) (encoding.Encoding, bool) {
	found, err := htmlindex.Get(name)
	if err != nil {
		// People also write latin-1 and cp-1252.
		found, err = htmlindex.Get(strings.NewReplacer("-", "", "_", "").Replace(name))
	}
	if err != nil {
		return nil, false
	}
	switch canonical, _ := htmlindex.Name(found); canonical {
	case "utf-8":
		return nil, true
	case "replacement":
		return nil, false
	}
	return found, true
}

func separatorNamed(name string) byte {
	words := map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|"}
	name = cmp.Or(words[strings.ToLower(name)], name)
	if len(name) == 1 && delimited.IsSeparator(name[0]) {
		return name[0]
	}
	return 0
}

var markNames = map[string]scalar.DecimalMark{
	".": scalar.Point, "point": scalar.Point, "dot": scalar.Point,
	",": scalar.Comma, "comma": scalar.Comma,
}

var orderNames = map[string]scalar.DateOrder{
	"dmy": scalar.DayFirst, "day-first": scalar.DayFirst, "dayfirst": scalar.DayFirst, "day": scalar.DayFirst,
	"mdy": scalar.MonthFirst, "month-first": scalar.MonthFirst, "monthfirst": scalar.MonthFirst, "month": scalar.MonthFirst,
}
