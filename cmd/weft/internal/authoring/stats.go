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

// columnStats is what has been seen of a column. It comes out the same in whatever order the batches arrive.
type columnStats struct {
	mu   sync.Mutex
	zone *time.Location

	rows, empty int64
	distinct    distinctCounter
	texts       bounds[string]

	numbers, dates, booleans kindCount
	numberBounds             bounds[scalar.Number]
	dateBounds               bounds[scalar.Date]
	fractions, identifiers   bool
}

// kindCount counts the cells that can be read as one kind, such as dates.
type kindCount struct {
	matches   int64
	mismatch  string // a cell that cannot: the first in code point order
	ambiguity string // why a cell needs a setting; chosen in the same way
}

func (k *kindCount) add(text string, matches bool) {
	if matches {
		k.matches++
	} else if k.mismatch == "" || text < k.mismatch {
		k.mismatch = shortCopy(text)
	}
}

func (k *kindCount) addAmbiguity(err error) {
	if err != nil && (k.ambiguity == "" || err.Error() < k.ambiguity) {
		k.ambiguity = strings.Clone(err.Error())
	}
}

type bounds[T any] struct {
	min, max T
	set      bool
}

// widen makes the bounds include a value. It stores keep(value), since the memory of a batch is reused.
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

func shortCopy(text string) string { return fmt.Sprintf("%.*s", maxKept, text) }

func (s *columnStats) add(b *engine.Batch, position int) {
	column, texts := b.Columns[position], b.Texts(position)
	filled := engine.MakeDirty[string](b.Arena, b.Len)[:0]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows += int64(len(texts))
	for row, text := range texts {
		if scalar.IsBlank(text) {
			s.empty++
			continue
		}
		filled = append(filled, text)
		s.texts.widen(text, strings.Compare, shortCopy)
		s.addNumber(column, row, text)
		s.addDate(column, row, text)
		s.booleans.add(text, isBooleanWord(text))
	}
	s.distinct.add(filled)
}

func isBooleanWord(text string) bool {
	const longest = len("false")
	if len(text) > longest || !strings.ContainsRune("tfynTFYN", rune(text[0])) {
		return false
	}
	_, err := scalar.ParseBool(text)
	return err == nil
}

func (s *columnStats) addNumber(column engine.Column, row int, text string) {
	n, _, err := scalar.ParseNumber(text, scalar.UnknownMark)
	ambiguous := errors.Is(err, scalar.ErrAmbiguous)
	if ambiguous {
		n, err = column.Number(row, text)
		s.numbers.addAmbiguity(err)
	}
	s.numbers.add(text, ambiguous || err == nil && !n.IsEmpty())
	if err != nil || n.IsEmpty() {
		return
	}
	s.numberBounds.widen(n, scalar.Number.Cmp, same)
	s.fractions = s.fractions || n.Scale() > 0
	if len(text) > safeDigits || len(text) > 1 && text[0] == '0' {
		s.identifiers = s.identifiers || strings.Trim(text, "0123456789") == ""
	}
}

func (s *columnStats) addDate(column engine.Column, row int, text string) {
	d, _, err := scalar.ParseDate(text, scalar.UnknownOrder)
	ambiguous := errors.Is(err, scalar.ErrAmbiguous)
	if ambiguous {
		d, err = column.Date(row, text)
		s.dates.addAmbiguity(err)
	}
	s.dates.add(text, ambiguous || err == nil && !d.IsEmpty())
	if err == nil && !d.IsEmpty() {
		s.dateBounds.widen(d, func(a, b scalar.Date) int { return a.Cmp(b, s.zone) }, same)
	}
}

func (s *columnStats) profile(name string) ColumnProfile {
	filled := s.rows - s.empty
	p := ColumnProfile{Name: name, Kind: "text", Empty: s.empty, Min: s.texts.min, Max: s.texts.max}
	distinct, exact := s.distinct.count()
	p.Distinct, p.Estimated = min(distinct, filled), !exact
	take := func(kind string, k kindCount) {
		p.Kind, p.Mismatches, p.Mismatch, p.Ambiguity = kind, filled-k.matches, k.mismatch, k.ambiguity
	}
	switch {
	case filled == 0:
		p.Kind = "empty"
	// Eight digits can be both; they are dates only if no other number is among them.
	case s.dates.matches > filled/2 && s.dates.matches >= s.numbers.matches:
		take("date", s.dates)
		p.Min, p.Max = s.dateBounds.min.String(), s.dateBounds.max.String()
	case s.numbers.matches > filled/2 && s.identifiers && !s.fractions:
		take("identifier", s.numbers)
	case s.numbers.matches > filled/2:
		take("number", s.numbers)
		if !s.fractions && p.Ambiguity == "" {
			p.Kind = "integer"
		}
		p.Min, p.Max = s.numberBounds.min.String(), s.numberBounds.max.String()
	case s.booleans.matches > filled/2:
		take("boolean", s.booleans)
	}
	return p
}
