package destination

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// typedRows are rows on their way into a table, with its column for each of theirs.
type typedRows struct {
	*dialect
	rows    engine.Rows
	columns []column
	// count is how many rows have been read.
	count atomic.Int64
}

// cells returns a batch's cells by column, as every database reads them: -1234.5, 2026-01-05, 2026-01-05 06:00:00.5,
// 1 or 0, and nothing for NULL. It fails at a cell that its column would not hold exactly, since databases round.
func (t *typedRows) cells(b *engine.Batch) ([][]string, error) {
	t.count.Add(int64(b.Len))
	all := make([][]string, len(t.columns))
	for i := range t.columns {
		c, texts, builder := &t.columns[i], b.Texts(i), b.Arena.Builder()
		all[i] = texts
		if c.Kind == typing.Text && c.Length == 0 && !t.rejectsNUL {
			continue
		}
		isCopy, last := false, ""
		for row, cell := range texts {
			if cell == "" || cell == last {
				continue
			}
			if t.isReady(c, cell) {
				last = cell
				continue
			}
			var fits bool
			var err error
			if builder.Bytes, fits, err = t.appendCell(builder.Bytes, c, b.Columns[i], row, cell); err != nil {
				return nil, b.CellError(row, i, c.Name, err)
			} else if !fits {
				return nil, c.misfit(b, row, i)
			}
			if !isCopy {
				all[i], isCopy = append(engine.MakeDirty[string](b.Arena, b.Len)[:0], texts...), true
			}
			all[i][row] = builder.Done()
		}
	}
	return all, nil
}

// isReady reports whether a cell can be sent as it is.
func (t *typedRows) isReady(c *column, cell string) bool {
	switch c.Kind {
	case typing.Text:
		return (!t.rejectsNUL || strings.IndexByte(cell, 0) < 0) && (c.Length == 0 || utf8.RuneCountInString(cell) <= c.Length)
	case typing.Integer, typing.Decimal:
		digits, size := numeral.Prefix(cell)
		// Only its file can tell whether 2.206 has a fraction.
		return size == len(cell) && (digits.Places != 3 || digits.Whole > 3) && c.holdsNumber(cell, digits)
	case typing.Date:
		_, isDay := scalar.ParsePlainDay(cell)
		return isDay
	}
	return false
}

func (t *typedRows) appendCell(dst []byte, c *column, from engine.Column, row int, cell string) (_ []byte, fits bool, err error) {
	switch c.Kind {
	case typing.Integer, typing.Decimal:
		n, err := from.Number(row, cell)
		if err != nil || n.IsEmpty() {
			return dst, true, err
		}
		if n.Scale() > c.Places {
			n = n.Trim()
		}
		start := len(dst)
		dst = n.AppendFixed(dst, n.Scale())
		plain := mem.View(dst[start:])
		digits, _ := numeral.Prefix(plain)
		return dst, c.holdsNumber(plain, digits), nil
	case typing.Date, typing.Time:
		d, err := from.Date(row, cell)
		switch {
		case err != nil || d.IsEmpty():
			return dst, true, err
		case c.Kind == typing.Date:
			return d.Append(dst), d.IsDay(), nil
		}
		clock := d.Time(time.UTC).UTC()
		dst = clock.AppendFormat(dst, "2006-01-02 15:04:05.999999999")
		if c.Zoned {
			dst = append(dst, t.utcSuffix...)
		}
		return dst, d.HasOffset() == c.Zoned && clock.Nanosecond()%int(math.Pow10(9-c.Places)) == 0 && scalar.InCalendar(clock), nil
	case typing.Boolean:
		switch {
		case strings.EqualFold(cell, "true"):
			return append(dst, '1'), true, nil
		case strings.EqualFold(cell, "false"):
			return append(dst, '0'), true, nil
		}
		return dst, scalar.IsMissing(cell), nil
	}
	if strings.Contains(cell, "\x00") && t.rejectsNUL {
		return dst, false, fmt.Errorf("%s has the character 0, which %s cannot store; replace it in the script", phrase.Quote(cell), t.kind)
	}
	return dst, false, nil
}

func (t *columnType) holdsNumber(plain string, digits numeral.Digits) bool {
	switch {
	case digits.Places > t.Places:
		return false
	case t.Float:
		return fitsFloat(plain)
	case t.Kind == typing.Integer && digits.Whole == t.Whole:
		_, err := strconv.ParseInt(plain, 10, t.Bits)
		return err == nil
	}
	return digits.Whole <= t.Whole || strings.HasPrefix(strings.TrimPrefix(plain, "-"), "0.")
}

// fitsFloat reports whether a plain number has so few significant digits that floating point gives them back.
func fitsFloat(plain string) bool {
	significant := strings.Trim(plain, "-0.")
	return len(significant)-strings.Count(significant, ".") <= floatDigits
}

func (c column) misfit(b *engine.Batch, row, field int) error {
	return b.CellError(row, field, c.Name, fmt.Errorf("%s does not fit the table's type, %s; correct the cell, "+
		"or choose the column's type with schema in the script", phrase.Quote(b.Texts(field)[row]), c.describe()))
}

// describe names a column's type for a message.
func (c column) describe() string {
	name := c.SQL
	if name == "" || c.Kind != typing.Text && name == "TEXT" { // SQLite
		name = cmp.Or(map[typing.Kind]string{typing.Text: "text", typing.Date: "date", typing.Time: "time", typing.Boolean: "boolean"}[c.Kind], "number")
	}
	if c.Unit != "" && c.isNumber() {
		return name + " in " + c.Unit
	}
	return name
}

// encoder appends rows, given by column, in the form that a database's bulk path takes.
type encoder func(dst []byte, columns []column, cells [][]string) []byte

// write encodes the rows on every core, and writes them in order.
func (t *typedRows) write(run *engine.Run, w io.Writer, encode encoder) error {
	return output.Ordered(run, w, t.rows, func(b *engine.Batch) ([]byte, error) {
		cells, err := t.cells(b)
		if err != nil {
			return nil, err
		}
		const bytesPerCell = 12
		return encode(b.Arena.Bytes(b.Len * (b.RowBytes() + bytesPerCell*len(cells)))[:0], t.columns, cells), nil
	})
}

// pipe calls send with a reader of the encoded rows. An error in the rows goes before the one that it causes in send.
func (t *typedRows) pipe(run *engine.Run, encode encoder, send func(io.Reader) error) error {
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := t.write(run, w, encode)
		w.CloseWithError(err)
		written <- err
	}()
	sendErr := send(struct{ io.Reader }{r}) // a driver that closed it would hide an error of the rows
	_ = r.Close()
	if err := <-written; err != nil && (sendErr == nil || !errors.Is(err, io.ErrClosedPipe)) {
		return err
	}
	return sendErr
}
