package delimited

import (
	"bytes"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/output"
)

// Encode returns how to write a table with a separator: in UTF-8, with LF and minimal quotes.
func Encode(header engine.Header, separator byte) output.Text {
	rows := func(b *engine.Batch) ([]byte, error) { return withSeparator(b.Arena, b.CSV(), separator), nil }
	names := withSeparator(new(engine.Arena), engine.AppendLine(nil, header.Names()), separator)
	return output.Text{Start: names, Rows: rows}
}

// withSeparator changes the separator of CSV, in place if no cell needs other quotes for it.
func withSeparator(a *engine.Arena, csv []byte, separator byte) []byte {
	if separator == ',' {
		return csv
	}
	c := chunk{dialect: dialect{separator: ','}, data: csv, index: indexOf(a)}
	c.scan()
	starts := c.starts(a)
	holdsSeparator := bytes.IndexByte(csv, separator) >= 0
	for _, start := range starts[1:] {
		if csv[start-1] == ',' {
			csv[start-1] = separator
		}
	}
	if !holdsSeparator && !c.index.Quoted {
		return csv
	}
	// Commas no longer call for quotes, and the separator does.
	out, copied := a.Bytes(len(csv) + 2*len(starts))[:0], uint32(0)
	for k, end := range starts[1:] {
		from, to := starts[k], end-1
		switch cell := csv[from:to]; {
		case csv[from] == '"':
			if inner := cell[1 : len(cell)-1]; len(inner) > 0 && !needsQuotes(inner, separator) {
				out, copied = append(out, csv[copied:from]...), to
				out = append(out, inner...)
			}
		case holdsSeparator && bytes.IndexByte(cell, separator) >= 0:
			out, copied = append(out, csv[copied:from]...), to
			out = append(append(append(out, '"'), cell...), '"')
		}
	}
	return append(out, csv[copied:]...)
}

func needsQuotes(text []byte, separator byte) bool {
	for _, c := range text {
		if c == separator || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}
