package jsonrows

import (
	"math/bits"
	"slices"

	strict "github.com/go-json-experiment/json/jsontext"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/mem"
)

// kinds is the set of kinds of value that a column holds.
type kinds uint8

const (
	numbers kinds = 1 << iota
	// thousandths are numbers such as 1.234, which as text could be read in two ways.
	thousandths
	booleans
	others
)

// value is a column's value in the latest object.
type value struct {
	text string // a cell, or JSON if raw is set
	raw  bool
}

// readValue reads the value that valid UTF-8 starts with, and returns its size, or -1. Numbers stay as they are written.
func readValue(text string) (v value, kind kinds, size int) {
	if size = bareStringSize(text); size > 0 {
		return value{text[1 : size-1], false}, others, size
	}
	if size = jsontext.End(text, 0); size < 0 {
		return v, 0, size
	}
	switch text[0] {
	case 'n':
		return v, 0, size
	case 't', 'f':
		return value{text[:size], false}, booleans, size
	case '"', '[', '{':
		return value{text[:size], true}, others, size
	}
	return value{text[:size], false}, kindsOfNumber(text[:size]), size
}

// bareStringSize measures a string without an escape or a comma. It returns 0 for anything else.
func bareStringSize(text string) int {
	for at := 1; at+8 <= len(text) && text[0] == '"'; at += 8 {
		// Each subtraction sets the high bit of one kind of byte. A borrow can also mark later bytes, but never an earlier one.
		word := mem.Word(text, at)
		less := (word - ' '*mem.Ones) | ((word ^ '"'*mem.Ones) - mem.Ones) | ((word ^ '\\'*mem.Ones) - mem.Ones) | ((word ^ ','*mem.Ones) - mem.Ones)
		if stops := less &^ word & mem.Highs; stops != 0 {
			if stop := at + bits.TrailingZeros64(stops)/8; text[stop] == '"' {
				return stop + 1
			}
			break
		}
	}
	return 0
}

func kindsOfNumber(value string) kinds {
	if point := len(value) - len(".234"); point > 0 && value[point] == '.' {
		return numbers | thousandths
	}
	return numbers
}

// addRow appends the latest object to the CSV, with an extra empty column so that no line is blank.
func (p *parser) addRow(line int64, size int) (err error) {
	// At worst every byte of the object is a quote to be doubled.
	csv := slices.Grow(p.csv, 2*size+len(p.columns)+1)
	for i := range p.columns {
		switch c := &p.columns[i]; {
		case c.row != len(p.rows):
		case !c.raw:
			csv = csv[:len(csv)+mem.CopyText(csv[len(csv):cap(csv)], c.text)]
		case c.text[0] != '"':
			csv = appendNested(csv, c.text)
		default:
			if p.scratch, err = strict.AppendUnquote(p.scratch[:0], c.text); err != nil {
				return err
			}
			csv = engine.AppendCell(csv, mem.View(p.scratch))
		}
		csv = append(csv, ',')
	}
	csv = append(csv, '\n')
	p.csv, p.rows = csv, append(p.rows, row{line, len(csv), len(p.columns)})
	return nil
}

// appendNested appends an array or an object as a cell, without its white space. csv must have room for it twice over.
func appendNested(csv []byte, raw string) []byte {
	cell, size, inString := csv[len(csv):cap(csv)], 1, false
	for at := 0; at < len(raw); at, size = at+1, size+1 {
		c := raw[at]
		switch cell[size] = c; {
		case c > '"' && c != '\\':
		case c == '"':
			size, inString = size+1, !inString
			cell[size] = '"'
		case c == '\\':
			at, size = at+1, size+1
			if cell[size] = raw[at]; raw[at] == '"' {
				size++
				cell[size] = '"'
			}
		case !inString:
			size--
		}
	}
	if text := cell[1:size]; !engine.NeedsQuotes(mem.View(text)) {
		return append(csv, text...)
	}
	cell[0], cell[size] = '"', '"'
	return csv[:len(csv)+size+1]
}

// padded returns the CSV with the same number of cells in all rows.
func (p *parser) padded() []byte {
	width := len(p.columns)
	if p.rows[0].width == width {
		return p.csv
	}
	csv, start := p.scratch[:0], 0
	for _, r := range p.rows {
		csv = append(csv, p.csv[start:r.end-1]...)
		for range width - r.width {
			csv = append(csv, ',')
		}
		csv, start = append(csv, '\n'), r.end
	}
	p.scratch = csv
	return csv
}
