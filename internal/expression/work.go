package expression

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// work is what an operation has at hand on one row: a builder for text, and a way to fail.
type work struct {
	engine.Builder
	*frame
	row     int
	subject *value // what the operation reads, and what its errors are blamed on
	sources []columnRef
	casers  casers
	spare   []byte
	texts   []string // scratch for one row
}

func (f *frame) work(subject *value) *work {
	return &work{Builder: f.batch.Arena.Builder(), frame: f, subject: subject}
}

func (w *work) add(text string) { w.Bytes = append(w.Bytes, text...) }

// bytesOf returns text as bytes that last until the next call.
func (w *work) bytesOf(text string) []byte {
	w.spare = append(w.spare[:0], text...)
	return w.spare
}

// source returns the column that the subject's text in this row comes from.
func (w *work) source() columnRef {
	if w.subject.source == nil {
		return 0
	}
	if w.sources == nil {
		w.sources = w.subject.source(w.aside())
	}
	return w.sources[w.row&mask(w.sources)]
}

// fail makes the row fail. It calls describe only if that could be the message of the run.
func (w *work) fail(describe func() error) {
	if w.caught != nil {
		w.caught[w.batchRow(w.row)] = true
		return
	}
	w.stop(describe)
}

func (w *work) failWith(err error) { w.fail(func() error { return err }) }

func (w *work) failf(format string, args ...any) {
	w.fail(func() error { return fmt.Errorf(format, args...) })
}

// stop is fail for an error that try must not hide.
func (w *work) stop(describe func() error) {
	row := w.batchRow(w.row)
	if row >= w.failure.row {
		return
	}
	err := describe()
	if column := w.source().or(w.subject.column); column > 0 {
		err = w.batch.CellError(row, column.index(), w.header[column.index()].Name, err)
	} else {
		err = w.batch.RowError(row, err)
	}
	*w.failure = failure{row, err}
}

// mark returns the subject's decimal mark, if it is known without asking a notation.
func (w *work) mark() scalar.DecimalMark {
	if w.subject.source == nil {
		return scalar.Point
	}
	return scalar.UnknownMark
}

// number reads the subject's text as a number.
func (w *work) number(text string) scalar.Number {
	n, _, err := scalar.ParseNumber(text, w.mark())
	if err != nil {
		return readByNotation(w, text, err, engine.Column.Number)
	}
	return n
}

// date reads the subject's text as a date.
func (w *work) date(text string) scalar.Date {
	d, shown, err := scalar.ParseDate(text, scalar.UnknownOrder)
	if err != nil || shown != scalar.UnknownOrder {
		return readByNotation(w, text, err, engine.Column.Date)
	}
	return d
}

// readByNotation deals with text that its spelling alone does not settle. An ambiguous cell holds a good value, and a
// fallback in its place would be a wrong result, so try does not catch this error.
func readByNotation[T any](w *work, text string, cause error, read func(engine.Column, int, string) (T, error)) (empty T) {
	ambiguous := errors.Is(cause, scalar.ErrAmbiguous)
	if cause != nil && !ambiguous {
		w.fail(func() error { return scalar.Unreadable(text, cause) })
		return empty
	}
	if ambiguous && w.source() == severalColumns {
		w.stop(func() error {
			return fmt.Errorf("%s can be read in two ways, and its list has cells of several columns; "+
				"convert each as it goes into the list, with num or date", phrase.Quote(text))
		})
		return empty
	}
	v, err := read(w.source().in(w.batch), w.batchRow(w.row), text)
	switch {
	case err == nil:
		return v
	case ambiguous:
		w.stop(func() error { return err })
	default:
		w.failWith(err)
	}
	return empty
}
