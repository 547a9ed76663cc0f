package jsonrows

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weft/weft/internal/engine"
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

// member is a name and a value of the latest object.
type member struct {
	lead  string // all that stands between the value before, or the start of the object, and this one
	kinds kinds
	cell  string
	raw   jsontext.Value // in place of cell, if that is not a part of the text
}

// set takes a value that setBare did not. Numbers stay as they are written.
func (m *member) set(value jsontext.Value) {
	if value.Kind() == '0' {
		m.cell, m.kinds, m.raw = mem.View(value), kindsOfNumber(value), nil
	} else {
		m.kinds, m.raw = others, value
	}
}

func kindsOfNumber(value []byte) kinds {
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
		if c := &p.columns[i]; c.member > 0 {
			m := &p.members[c.member-1]
			c.kinds |= m.kinds
			if m.raw == nil {
				csv = csv[:len(csv)+mem.CopyText(csv[len(csv):cap(csv)], m.cell)]
			} else if csv, err = p.appendRaw(csv, m.raw); err != nil {
				return err
			}
		}
		csv = append(csv, ',')
	}
	csv = append(csv, '\n')
	p.csv, p.rows = csv, append(p.rows, row{line, len(csv), len(p.columns)})
	return nil
}

// appendRaw appends a string as its text, and an array or an object as JSON text.
func (p *parser) appendRaw(csv, value []byte) (_ []byte, err error) {
	if value[0] == '"' {
		p.scratch, err = jsontext.AppendUnquote(p.scratch[:0], value)
	} else {
		p.scratch = append(p.scratch[:0], value...)
		err = (*jsontext.Value)(&p.scratch).Compact()
	}
	return engine.AppendCell(csv, mem.View(p.scratch)), err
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
