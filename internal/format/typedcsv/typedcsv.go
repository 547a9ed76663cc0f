// Package typedcsv is the file in which weft keeps the result of a query: CSV with a line of names, a line of types, and
// then the rows. It is written as the rows arrive. Nothing about it is guessed, so no row is ever skipped.
//
// A type is one of schema's, "number" for numbers of no fixed scale, or "any" for a column whose cells must tell.
package typedcsv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// Format is the format setting of such a file.
const Format = "typed-csv"

// The types beside the fixed ones.
const (
	Number engine.Fixed = "number"
	Any    engine.Fixed = "any"
)

// Writer writes one file.
type Writer struct {
	out   *bufio.Writer
	names []string
	line  []byte
}

// NewWriter writes the names and the types.
func NewWriter(out *bufio.Writer, names []string, types []engine.Fixed) (*Writer, error) {
	w, texts := &Writer{out: out, names: names}, make([]string, len(types))
	for i, t := range types {
		texts[i] = string(t)
	}
	return w, errors.Join(w.Write(names), w.Write(texts))
}

// Write writes a row.
func (w *Writer) Write(cells []string) error {
	w.line = engine.AppendLine(w.line[:0], cells)
	if len(w.line) > input.MaxRecordBytes {
		return fmt.Errorf("a row has over %d MiB, which is the limit; leave out its long column", input.MaxRecordBytes>>20)
	}
	if !utf8.Valid(w.line) {
		for i, cell := range cells {
			if !utf8.ValidString(cell) {
				return fmt.Errorf("the column %s has text that is not UTF-8; convert it in the query", phrase.Quote(w.names[i]))
			}
		}
	}
	_, err := w.out.Write(w.line)
	return err
}

// Table is an open file.
type Table struct {
	name   string
	open   input.Opener
	header engine.Header
}

// Open reads the names and the types.
func Open(name string, open input.Opener) (*Table, error) {
	t := &Table{name: name, open: open}
	text, err := open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	t.header, err = t.readHeader(input.Buffered(text))
	return t, err
}

func (t *Table) readHeader(r *bufio.Reader) (engine.Header, error) {
	var lines [2][]string
	for i := range lines {
		line, err := finishRow(r, nil)
		if err != nil {
			return nil, err
		}
		lines[i] = engine.DecodeLine(string(bytes.TrimSuffix(line, []byte("\n"))))
	}
	if len(lines[0]) != len(lines[1]) {
		return nil, input.ErrorAt(t.name, 2, "the file is not the result of a query; set another format")
	}
	header := engine.NewHeader(lines[0]...)
	for i, text := range lines[1] {
		field := &header[i]
		if fixed := engine.Fixed(text); fixed == Number {
			field.Type = engine.NumberType
		} else if field.Type = fixed.Type(); field.Type != engine.Untyped {
			field.Fixed = fixed
			field.Places, _ = fixed.Places()
		}
	}
	return header, nil
}

// finishRow appends to data, which starts with a row, up to the next end of a row or of the file.
func finishRow(r *bufio.Reader, data []byte) ([]byte, error) {
	quotes, limit := bytes.Count(data, []byte(`"`)), len(data)+input.MaxRecordBytes
	for len(data) <= limit {
		more, err := r.ReadSlice('\n')
		data, quotes = append(data, more...), quotes+bytes.Count(more, []byte(`"`))
		if err == nil && quotes%2 == 0 || errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
	return data, nil
}

// Header returns the columns.
func (t *Table) Header() engine.Header { return t.header }

// HoldsNumbers reports that a point is a decimal point in all but text, since a database groups no digits.
func (t *Table) HoldsNumbers(column int) bool { return t.header[column].Type != engine.TextType }

// Each makes a pass over the rows.
func (t *Table) Each(run *engine.Run, source *engine.Source, visit engine.Visit) error {
	text, err := t.open()
	if err != nil {
		return err
	}
	defer text.Close()
	r, line := bufio.NewReader(text), int64(3)
	if _, err := t.readHeader(r); err != nil {
		return err
	}
	return run.Produce(visit, func(a *engine.Arena) (engine.Task, error) {
		const room = 4 << 10 // for the rest of the last row
		data := a.Bytes(run.BatchBytes + room)
		n, _, err := input.Fill(r, data[:run.BatchBytes])
		if err == nil {
			data, err = finishRow(r, data[:n])
		}
		if err != nil || len(data) == 0 {
			return nil, err
		}
		first := line
		line += int64(bytes.Count(data, []byte("\n")))
		return func() (*engine.Batch, error) {
			b, err := delimited.ParseBlock(a, data, len(t.header))
			if err != nil {
				return nil, input.ErrorAt(t.name, first, "%w", err)
			}
			b.From(source, first)
			return b, nil
		}, nil
	})
}
