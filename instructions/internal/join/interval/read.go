package interval

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// boundKind says how a cell was read.
type boundKind uint8

const (
	emptyBound boundKind = iota
	numberBound
	dayBound
	timeBound
	eightDigitBound // a day or a number
)

// Reader reads the intervals of both sides of one run of a join.
type Reader struct {
	Zone *time.Location
	// IncludeStop says that an interval holds its stop.
	IncludeStop bool

	number, date engine.Earliest[string] // the first bound of each kind, as a message shows it
}

// NoStop stands for the column of stops, if the rows are points.
const NoStop = -1

// Left returns the spans of left rows. One without a start overlaps nothing.
func (x *Reader) Left(b *engine.Batch, header engine.Header, start, stop int) ([]Span, error) {
	return x.read(b, header, start, stop, nowhere)
}

// Right returns the spans of right rows. One without a start began before everything.
func (x *Reader) Right(b *engine.Batch, header engine.Header, start, stop int) ([]Span, error) {
	return x.read(b, header, start, stop, Span{start: openStart, end: openStart.successor()})
}

func (x *Reader) read(b *engine.Batch, header engine.Header, start, stop int, unstarted Span) ([]Span, error) {
	spans := engine.MakeDirty[Span](b.Arena, b.Len)
	starts := x.boundReader(b, header, start)
	for row := range spans {
		at, kind, err := starts.read(row)
		switch {
		case err != nil:
			return nil, err
		case kind == emptyBound:
			spans[row] = unstarted
		default:
			spans[row] = Span{start: at, end: at.successor()}
		}
	}
	if stop == NoStop {
		return spans, nil
	}
	stops := x.boundReader(b, header, stop)
	for row := range spans {
		at, kind, err := stops.read(row)
		if err != nil {
			return nil, err
		}
		if own := &spans[row]; *own != nowhere && !own.stopAt(at, kind, x.IncludeStop) {
			return nil, b.RowError(row, fmt.Errorf("the interval starts at %s, after its stop %s; correct or remove the row",
				phrase.Quote(starts.texts[row]), phrase.Quote(stops.texts[row])))
		}
	}
	return spans, nil
}

// stopAt ends the span, and reports whether that is after its start.
func (s *Span) stopAt(stop bound, kind boundKind, include bool) bool {
	s.stopsOnDay = kind == dayBound || kind == eightDigitBound
	switch {
	case kind == emptyBound:
		s.end = openEnd
	case include && s.stopsOnDay:
		s.end = bound{stop.whole, dayEnd}
	case include || stop == s.start:
		s.end = stop.successor()
	default:
		s.end = stop
	}
	return s.start.before(s.end)
}

// boundReader reads one column of bounds in one batch.
type boundReader struct {
	x      *Reader
	b      *engine.Batch
	column int
	name   string
	texts  []string
	seen   [eightDigitBound + 1]bool
}

func (x *Reader) boundReader(b *engine.Batch, header engine.Header, column int) *boundReader {
	return &boundReader{x: x, b: b, column: column, name: header[column].Name, texts: b.Texts(column)}
}

func (r *boundReader) read(row int) (bound, boundKind, error) {
	value, kind, err := r.parse(row, r.texts[row])
	if err != nil {
		return value, kind, r.b.CellError(row, r.column, r.name, err)
	}
	if !r.seen[kind] {
		r.seen[kind] = true
		r.noteKind(kind, row)
	}
	return value, kind, nil
}

func (r *boundReader) parse(row int, text string) (bound, boundKind, error) {
	if day, ok := scalar.PlainDayNumber(text); ok {
		return bound{whole: day}, dayBound, nil
	}
	column := r.b.Columns[r.column]
	date, _, err := scalar.ParseDate(text, scalar.UnknownOrder)
	if errors.Is(err, scalar.ErrAmbiguous) {
		if date, err = column.Date(row, text); err != nil {
			return bound{}, emptyBound, err
		}
	}
	if err == nil {
		value, kind := dateBound(date, r.x.Zone)
		if kind == dayBound && scalar.AllDigits(strings.TrimSpace(text)) {
			kind = eightDigitBound
		}
		return value, kind, nil
	}
	n, err := column.Number(row, text)
	if err != nil {
		return bound{}, emptyBound, fmt.Errorf("an interval's bound must be a date or a number: %w", err)
	}
	if n.IsEmpty() {
		return bound{}, emptyBound, nil
	}
	value, ok := numericBound(n)
	if !ok {
		err = fmt.Errorf("%s has more than the %d digits before or after the point that an interval's bound may have; "+
			"round it first", phrase.Quote(text), boundDigits)
	}
	return value, numberBound, err
}

func dateBound(d scalar.Date, zone *time.Location) (bound, boundKind) {
	switch {
	case d.IsEmpty():
		return bound{}, emptyBound
	case d.IsDay():
		return bound{whole: dayNumber(d.Time(time.UTC).Date())}, dayBound
	}
	t := d.Time(zone).In(zone)
	year, month, day := t.Date()
	since := t.Sub(time.Date(year, month, day, 0, 0, 0, 0, zone))
	return bound{dayNumber(year, month, day), max(int64(since), 0)}, timeBound
}

func dayNumber(year int, month time.Month, day int) int64 {
	return int64(year*10000 + int(month)*100 + day)
}

func numericBound(n scalar.Number) (bound, bool) {
	floor := n.Floor()
	whole, ok := floor.Int()
	if !ok || whole == openStart.whole || whole == openEnd.whole {
		return bound{}, false
	}
	if floor.Cmp(n) == 0 {
		return bound{whole: whole}, true
	}
	// Neither step can fail on a number of this size.
	fraction, _ := n.Sub(floor)
	fraction, _ = fraction.Mul(scalar.NewNumber(1e18, 0))
	part, ok := fraction.Int()
	return bound{whole, dayEnd + 1 + part}, ok
}

func (r *boundReader) noteKind(kind boundKind, row int) {
	describe := func() string {
		return r.b.CellError(row, r.column, r.name, errors.New(phrase.Quote(r.texts[row]))).Error()
	}
	switch kind {
	case numberBound:
		r.x.number.Offer(r.b, describe)
	case dayBound, timeBound:
		r.x.date.Offer(r.b, describe)
	}
}

// Check fails if the bounds so far mix numbers and dates.
func (x *Reader) Check() error {
	number, date := x.number.Value(), x.date.Value()
	if number == "" || date == "" {
		return nil
	}
	return fmt.Errorf("%s is a number, but %s is a date; an interval join's bounds must be all numbers or all dates",
		number, date)
}
