package authoring

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/extracts/table"
)

const (
	// Distinct values are counted exactly up to maxExact in a column, and up to allExact in all columns together.
	maxExact, allExact, minExact = 50_000, 1_000_000, 16
	// maxKept is how many characters of a cell are kept as a bound or a sample.
	maxKept = 200
	// safeDigits is the most that a spreadsheet keeps. A longer run of digits is taken for an identifier.
	safeDigits = 15
)

// Profile describes a table.
type Profile struct {
	Rows    int64           `json:"rows"`
	Columns []ColumnProfile `json:"columns"`
}

// ColumnProfile describes a column.
type ColumnProfile struct {
	Name string `json:"name"`
	// Kind is what most filled cells look like: date, integer, number, identifier, boolean, text, or else empty.
	Kind string `json:"kind"`
	// Empty counts dashes and spaces alone too.
	Empty int64 `json:"empty"`
	// Distinct is the number of different filled cells, or an estimate of it.
	Distinct  int64  `json:"distinct"`
	Estimated bool   `json:"estimated,omitempty"`
	Min       string `json:"min"`
	Max       string `json:"max"`
	// Misfits is how many filled cells are not of the kind, and Misfit is one of them.
	Misfits int64  `json:"misfits,omitempty"`
	Misfit  string `json:"misfit,omitempty"`
	// Doubt says why some cells cannot be read without a setting.
	Doubt string `json:"doubt,omitempty"`
}

// ProfileOf reads all rows, in memory that does not depend on their number.
func ProfileOf(run *table.Run, in table.Stream, zone *time.Location) (*Profile, error) {
	keep := max(min(allExact/max(len(in.Header), 1), maxExact), minExact)
	tallies := make([]tally, len(in.Header))
	for i := range tallies {
		tallies[i].distinct, tallies[i].zone = newDistinctCounter(keep), zone
	}
	profile := &Profile{Columns: make([]ColumnProfile, len(in.Header))}
	err := in.Each(run, func(b *table.Batch) error {
		for i := range tallies {
			tallies[i].add(b.Columns[i], b.Texts(i))
		}
		return nil
	})
	for i := range tallies {
		profile.Rows, profile.Columns[i] = tallies[i].rows, tallies[i].profile(in.Header[i].Name)
	}
	return profile, err
}

// tally is what has been seen of a column. It comes out the same in whatever order the batches arrive.
type tally struct {
	mu   sync.Mutex
	zone *time.Location

	rows, empty int64
	distinct    distinctCounter
	texts       bounds[string]

	numbers, dates, booleans reading
	numberBounds             bounds[table.Number]
	dateBounds               bounds[table.Date]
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

func (t *tally) add(column table.Column, texts []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rows += int64(len(texts))
	for row, text := range texts {
		if table.IsBlank(text) {
			t.empty++
			continue
		}
		t.distinct.add(text)
		t.texts.widen(text, strings.Compare, kept)
		t.addNumber(column, row, text)
		t.addDate(column, row, text)
		t.booleans.note(text, isBooleanWord(text))
	}
}

func isBooleanWord(text string) bool {
	const longest = len("false")
	if len(text) > longest || !strings.ContainsRune("tfynTFYN", rune(text[0])) {
		return false
	}
	_, err := table.ParseBool(text)
	return err == nil
}

func (t *tally) addNumber(column table.Column, row int, text string) {
	n, _, err := table.ParseNumber(text, table.UnknownMark)
	doubtful := errors.Is(err, table.ErrDoubtful)
	if doubtful {
		n, err = column.Number(row, text)
		t.numbers.noteDoubt(err)
	}
	t.numbers.note(text, doubtful || err == nil && !n.IsEmpty())
	if err != nil || n.IsEmpty() {
		return
	}
	t.numberBounds.widen(n, table.Number.Cmp, same)
	t.fractions = t.fractions || n.Scale() > 0
	if len(text) > safeDigits || len(text) > 1 && text[0] == '0' {
		t.identifiers = t.identifiers || strings.Trim(text, "0123456789") == ""
	}
}

func (t *tally) addDate(column table.Column, row int, text string) {
	d, _, err := table.ParseDate(text, table.UnknownOrder)
	doubtful := errors.Is(err, table.ErrDoubtful)
	if doubtful {
		d, err = column.Date(row, text)
		t.dates.noteDoubt(err)
	}
	t.dates.note(text, doubtful || err == nil && !d.IsEmpty())
	if err == nil && !d.IsEmpty() {
		t.dateBounds.widen(d, func(a, b table.Date) int { return a.Cmp(b, t.zone) }, same)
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
		if take("number", t.numbers); !t.fractions && p.Doubt == "" {
			p.Kind = "integer"
		}
		p.Min, p.Max = t.numberBounds.min.String(), t.numberBounds.max.String()
	case t.booleans.fits > filled/2:
		take("boolean", t.booleans)
	}
	return p
}
