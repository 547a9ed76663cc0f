package authoring

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

const (
	// maxKept is how many characters of a cell are kept as a bound or a sample.
	maxKept = 200
	// safeDigits is the most that a spreadsheet keeps. A longer run of digits is taken for an identifier.
	safeDigits = 15
)

// tally is what has been seen of a column. It comes out the same in whatever order the batches arrive.
type tally struct {
	mu   sync.Mutex
	zone *time.Location

	rows, empty int64
	distinct    distinctCounter
	texts       bounds[string]

	numbers, dates, booleans reading
	numberBounds             bounds[scalar.Number]
	dateBounds               bounds[scalar.Date]
	fractions, identifiers   bool
}

// reading counts the cells that can be read in one way.
type reading struct {
	fits   int64
	misfit string // the first in code point order
	doubt  string // likewise
}

func (r *reading) note(text string, fits bool) {
	if fits {
		r.fits++
	} else if r.misfit == "" || text < r.misfit {
		r.misfit = kept(text)
	}
}

func (r *reading) noteDoubt(err error) {
	if err != nil && (r.doubt == "" || err.Error() < r.doubt) {
		r.doubt = strings.Clone(err.Error())
	}
}

type bounds[T any] struct {
	min, max T
	set      bool
}

// widen calls keep for a value that it holds on to.
func (b *bounds[T]) widen(value T, compare func(T, T) int, keep func(T) T) {
	if !b.set || compare(value, b.min) < 0 {
		b.min = keep(value)
	}
	if !b.set || compare(value, b.max) > 0 {
		b.max = keep(value)
	}
	b.set = true
}

func same[T any](value T) T { return value }

func kept(text string) string { return fmt.Sprintf("%.*s", maxKept, text) }

func (t *tally) add(b *engine.Batch, position int) {
	column, texts := b.Columns[position], b.Texts(position)
	filled := engine.MakeDirty[string](b.Arena, b.Len)[:0]
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rows += int64(len(texts))
	for row, text := range texts {
		if scalar.IsBlank(text) {
			t.empty++
			continue
		}
		filled = append(filled, text)
		t.texts.widen(text, strings.Compare, kept)
		t.addNumber(column, row, text)
		t.addDate(column, row, text)
		t.booleans.note(text, isBooleanWord(text))
	}
	t.distinct.add(filled)
}

func isBooleanWord(text string) bool {
	const longest = len("false")
	if len(text) > longest || !strings.ContainsRune("tfynTFYN", rune(text[0])) {
		return false
	}
	_, err := scalar.ParseBool(text)
	return err == nil
}

func (t *tally) addNumber(column engine.Column, row int, text string) {
	n, _, err := scalar.ParseNumber(text, scalar.UnknownMark)
	doubtful := errors.Is(err, scalar.ErrDoubtful)
	if doubtful {
		n, err = column.Number(row, text)
		t.numbers.noteDoubt(err)
	}
	t.numbers.note(text, doubtful || err == nil && !n.IsEmpty())
	if err != nil || n.IsEmpty() {
		return
	}
	t.numberBounds.widen(n, scalar.Number.Cmp, same)
	t.fractions = t.fractions || n.Scale() > 0
	if len(text) > safeDigits || len(text) > 1 && text[0] == '0' {
		t.identifiers = t.identifiers || strings.Trim(text, "0123456789") == ""
	}
}

func (t *tally) addDate(column engine.Column, row int, text string) {
	d, _, err := scalar.ParseDate(text, scalar.UnknownOrder)
	doubtful := errors.Is(err, scalar.ErrDoubtful)
	if doubtful {
		d, err = column.Date(row, text)
		t.dates.noteDoubt(err)
	}
	t.dates.note(text, doubtful || err == nil && !d.IsEmpty())
	if err == nil && !d.IsEmpty() {
		t.dateBounds.widen(d, func(a, b scalar.Date) int { return a.Cmp(b, t.zone) }, same)
	}
}

func (t *tally) profile(name string) ColumnProfile {
	filled := t.rows - t.empty
	p := ColumnProfile{Name: name, Kind: "text", Empty: t.empty, Min: t.texts.min, Max: t.texts.max}
	distinct, exact := t.distinct.count()
	p.Distinct, p.Estimated = min(distinct, filled), !exact
	take := func(kind string, r reading) {
		p.Kind, p.Misfits, p.Misfit, p.Doubt = kind, filled-r.fits, r.misfit, r.doubt
	}
	switch {
	case filled == 0:
		p.Kind = "empty"
	// Eight digits can be both; they are dates only if no other number is among them.
	case t.dates.fits > filled/2 && t.dates.fits >= t.numbers.fits:
		take("date", t.dates)
		p.Min, p.Max = t.dateBounds.min.String(), t.dateBounds.max.String()
	case t.numbers.fits > filled/2 && t.identifiers && !t.fractions:
		take("identifier", t.numbers)
	case t.numbers.fits > filled/2:
		take("number", t.numbers)
		if !t.fractions && p.Doubt == "" {
			p.Kind = "integer"
		}
		p.Min, p.Max = t.numberBounds.min.String(), t.numberBounds.max.String()
	case t.booleans.fits > filled/2:
		take("boolean", t.booleans)
	}
	return p
}
