package matching

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// spellingsSeen deals with keys such as 01/05/2026 whose file does not show its day and month order. Against the
// same spelling on the other side they need none. Against any other spelling they stop the run.
//
// The right side is read first and leaves here what it saw. The left side is then read against that.
type spellingsSeen struct {
	// other is a date that is not spelled with day and month in front, such as 2026-01-05.
	other                atomic.Bool
	dayFirst, monthFirst atomic.Bool
	// dayAndMonth is a date that starts with both, in any order and with any separator.
	dayAndMonth atomic.Bool
	// unsettled is the earliest date of unknown order. Such dates are read day first.
	unsettled engine.Earliest[error]

	kindsSeen
}

// dateReader reads the dates of one key column of one batch.
type dateReader struct {
	right          *spellingsSeen
	isLeft         bool
	rightUnsettled error // as it was when the batch began
	zone           *time.Location
	kinds          dateKinds // that the batch has had so far
	sawOther       bool
	// sawPlainDay says that another 2026-01-05 would tell it nothing new.
	sawPlainDay bool
}

func (s *spellingsSeen) reader(isLeft bool, zone *time.Location) dateReader {
	return dateReader{right: s, isLeft: isLeft, rightUnsettled: s.unsettled.Value(), zone: zone}
}

// read returns the date that a key spells, or the empty Date.
func (r *dateReader) read(b *engine.Batch, column, row int, text string) (scalar.Date, error) {
	date, order, err := scalar.ParseDateOrExplain(text, scalar.UnknownOrder)
	ambiguous := errors.Is(err, scalar.ErrAmbiguous)
	switch {
	case scalar.IsUnreadDate(err):
		return scalar.Date{}, r.noteKind(b, unreadKind(text, order, err), text)
	case !ambiguous && (err != nil || date.IsEmpty()):
		return scalar.Date{}, nil
	case startsWithDayAndMonth(text):
		date, err = r.readInOrder(b, column, row, text, date, order)
	default:
		r.sawPlainDay = r.sawPlainDay || date.IsDay()
		err = r.noteOther(text)
	}
	if err != nil {
		return date, err
	}
	if !r.isLeft && strings.ContainsAny(text[1:3], "/-.") && !r.right.dayAndMonth.Load() {
		r.right.dayAndMonth.Store(true)
	}
	return date, r.noteKind(b, readKind(date, r.zone), text)
}

func (r *dateReader) noteKind(b *engine.Batch, kind dateKinds, text string) error {
	if kind&^r.kinds == 0 {
		return nil
	}
	if r.kinds |= kind; r.isLeft {
		return r.right.check(kind, text)
	}
	r.right.add(b, kind, text)
	return nil
}

// readInOrder settles a date that starts with a day and a month. It gets the empty date if that could be either way.
func (r *dateReader) readInOrder(
	b *engine.Batch, column, row int, text string, date scalar.Date, order scalar.DateOrder,
) (_ scalar.Date, err error) {
	ambiguous := date.IsEmpty()
	var unsettled error
	if ambiguous {
		if _, unsettled = b.Columns[column].Date(row, text); unsettled == nil {
			order, unsettled = b.Columns[column].Notation(row).Order()
		}
	}
	if r.isLeft {
		order, err = r.leftOrder(order, unsettled, text)
	} else {
		order, err = r.noteRight(b, row, order, unsettled), nil
	}
	if ambiguous && err == nil {
		date, _, err = scalar.ParseDate(text, order)
	}
	return date, err
}

func (r *dateReader) noteOther(text string) error {
	if r.sawOther {
		return nil
	}
	r.sawOther = true
	if r.isLeft {
		return r.againstUnsettled(text)
	}
	r.right.other.Store(true)
	return nil
}

func (r *dateReader) againstUnsettled(text string) error {
	if err := r.rightUnsettled; err != nil {
		return fmt.Errorf("%s cannot be compared with the right side's dates: %w", phrase.Quote(text), err)
	}
	return nil
}

func (r *dateReader) noteRight(b *engine.Batch, row int, order scalar.DateOrder, unsettled error) scalar.DateOrder {
	if unsettled != nil {
		r.right.unsettled.Offer(b, func() error { return b.RowError(row, unsettled) })
		return scalar.DayFirst
	}
	if order == scalar.DayFirst && !r.right.dayFirst.Load() {
		r.right.dayFirst.Store(true)
	} else if order == scalar.MonthFirst && !r.right.monthFirst.Load() {
		r.right.monthFirst.Store(true)
	}
	return order
}

func (r *dateReader) leftOrder(own scalar.DateOrder, unsettled error, text string) (scalar.DateOrder, error) {
	other, dayFirst, monthFirst := r.right.other.Load(), r.right.dayFirst.Load(), r.right.monthFirst.Load()
	switch {
	case unsettled != nil && (other || dayFirst && monthFirst):
		return own, unsettled
	case r.rightUnsettled != nil && (other || monthFirst):
		return own, r.againstUnsettled(text)
	case unsettled != nil && monthFirst:
		return scalar.MonthFirst, nil
	case unsettled != nil || r.rightUnsettled != nil:
		return scalar.DayFirst, nil
	}
	return own, nil
}

func startsWithDayAndMonth(text string) bool {
	i := strings.IndexAny(text[:min(len(text), 3)], "/-")
	return i > 0 && i+1 < len(text) && scalar.AllDigits(text[:i]) && scalar.AllDigits(text[i+1:i+2])
}

// canonicalDate gives every spelling of one moment the same form: the time on the project's clocks, or just the
// day at midnight. Only in the hour that the clocks repeat does a time keep its offset.
func canonicalDate(d scalar.Date, zone *time.Location) scalar.Date {
	if d.IsDay() {
		return d
	}
	if d.HasOffset() {
		t := d.Time(zone).In(zone)
		if d = scalar.LocalOf(t); !d.Time(zone).Equal(t) {
			return scalar.ZonedOf(t)
		}
	}
	if d.IsMidnight() {
		return d.Day()
	}
	return d
}

// namesDate reports whether a key that starts with a word is a date, whether or not weft can read it.
func namesDate(text string) bool {
	_, _, err := scalar.ParseDateOrExplain(text, scalar.UnknownOrder)
	return !errors.Is(err, scalar.ErrNotDate)
}

// DependsOnRight reports whether a left cell is a date such as 01/05/2026, whose form is not known before the right
// side has been read.
func DependsOnRight(text string) bool {
	if !strings.ContainsAny(text, "/-") {
		return false
	}
	_, _, err := scalar.ParseDate(text, scalar.UnknownOrder)
	return errors.Is(err, scalar.ErrAmbiguous)
}
