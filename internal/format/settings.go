package format

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/layout"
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
	// HeaderRow is the header's line, counted from 1.
	HeaderRow int `toml:"header_row,omitempty" json:"header_row,omitempty"`
	// Table is a table's number, counted from 1, or its title.
	Table string `toml:"table,omitempty" json:"table,omitempty"`
	// Sheet is a sheet's name, or its number counted from 1.
	Sheet string `toml:"sheet,omitempty" json:"sheet,omitempty"`
	// Totals is "keep" to keep all total rows, or "drop" to drop the doubtful ones too.
	Totals string `toml:"totals,omitempty" json:"totals,omitempty"`
	// Decimal is the decimal mark: "." or ",".
	Decimal string `toml:"decimal,omitempty" json:"decimal,omitempty"`
	// DateOrder says how 01/05/2026 reads: "dmy" or "mdy".
	DateOrder string `toml:"date_order,omitempty" json:"date_order,omitempty"`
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
	decimal  scalar.DecimalMark
	order    scalar.DateOrder
}

func (s Settings) parse() (choices, error) {
	c := choices{sheet: s.Sheet, layout: delimited.Options{HeaderLine: s.HeaderRow, Table: s.Table}}
	var faults []error
	check := func(ok bool, name, value, want string) {
		if !ok && value != "" {
			faults = append(faults, fmt.Errorf("%s cannot be %s; use %s", name, phrase.Quote(value), want))
		}
	}
	_, known := kindNamed(s.Format)
	check(known, "format", s.Format, phrase.QuoteAll(Names(), "or"))
	if s.Encoding != "" {
		c.encoding, known = encodingNamed(s.Encoding)
		check(known, "encoding", s.Encoding, `a name such as "windows-1252", "iso-8859-2", "utf-16le" or "shift_jis"`)
	}
	c.layout.Separator = separatorNamed(s.Delimiter)
	check(c.layout.Separator != 0, "delimiter", s.Delimiter, `one ASCII character other than a quote, or "tab"`)
	check(s.HeaderRow >= 0, "header_row", fmt.Sprint(s.HeaderRow), "the header's line, counting from 1")
	c.layout.Totals = layout.Totals(strings.ToLower(s.Totals))
	check(c.layout.Totals == layout.KeepTotals || c.layout.Totals == layout.DropTotals, "totals", s.Totals, `"keep" or "drop"`)
	c.decimal = markNamed(s.Decimal)
	check(c.decimal != scalar.UnknownMark, "decimal", s.Decimal, `"." or ","`)
	c.order = orderNamed(s.DateOrder)
	check(c.order != scalar.UnknownOrder, "date_order", s.DateOrder, `"dmy" or "mdy"`)
	if s.HeaderRow > 0 && s.Table != "" {
		faults = append(faults, errors.New("header_row and table both say where the header is; set only one"))
	}
	return c, errors.Join(faults...)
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

func markNamed(name string) scalar.DecimalMark {
	switch strings.ToLower(name) {
	case ".", "point", "dot":
		return scalar.Point
	case ",", "comma":
		return scalar.Comma
	}
	return scalar.UnknownMark
}

func orderNamed(name string) scalar.DateOrder {
	switch strings.ReplaceAll(strings.ToLower(name), "_", "-") {
	case "dmy", "day-first", "dayfirst", "day":
		return scalar.DayFirst
	case "mdy", "month-first", "monthfirst", "month":
		return scalar.MonthFirst
	}
	return scalar.UnknownOrder
}
