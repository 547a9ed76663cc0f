// Package interval reads the intervals of a join, and finds those that overlap.
package interval

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
)

// bound is a number or a moment. A moment is its day, written as the number 20260105, and the nanoseconds since
// that day began. So eight digits have one value whether they turn out to be a number or a date.
type bound struct {
	whole, part int64
}

const (
	// dayEnd is the part that follows every time of a day. Any fraction of a number follows it in turn.
	dayEnd      = 1e15
	boundDigits = 18
)

var (
	openStart = bound{math.MinInt64, 0}
	openEnd   = bound{math.MaxInt64, 0}
)

func (a bound) before(b bound) bool { return a.borrow(b) == 1 }

// borrow is before as 1 or 0, worked out without a branch.
func (a bound) borrow(b bound) uint64 {
	const sign = 1 << 63
	_, borrow := bits.Sub64(uint64(a.part), uint64(b.part), 0)
	_, borrow = bits.Sub64(uint64(a.whole)^sign, uint64(b.whole)^sign, borrow)
	return borrow
}

func (a bound) compare(b bound) int { return int(b.borrow(a)) - int(a.borrow(b)) }

func (a bound) successor() bound { return bound{a.whole, a.part + 1} }

// Span holds its start and not its end.
type Span struct {
	start, end bound
	// stopsOnDay says that the stop was a date, which its writer might have meant to include.
	stopsOnDay bool
}

// nowhere is the span of a left row without a start.
var nowhere = Span{start: openEnd, end: openStart}

func (s Span) withStopDay() Span {
	if s.stopsOnDay {
		s.end.part = dayEnd
	}
	return s
}

// WordCount is how many words hold a span.
const WordCount = 4

const stopsOnDayBit = 1 << 62

// Words returns spans in the form that a buffer takes.
func Words(a *engine.Arena, spans []Span) [][]uint64 {
	words := make([][]uint64, WordCount)
	for w := range words {
		words[w] = engine.MakeDirty[uint64](a, len(spans))
	}
	for i, s := range spans {
		words[0][i], words[1][i] = uint64(s.start.whole), uint64(s.start.part)
		words[2][i], words[3][i] = uint64(s.end.whole), uint64(s.end.part)
		if s.stopsOnDay {
			words[3][i] |= stopsOnDayBit
		}
	}
	return words
}

// SpanOf returns the span that a record holds in its words from first on.
func SpanOf(r *spill.Record, first int) Span {
	word := func(i int) int64 { return int64(*r.Word(first + i)) }
	return Span{bound{word(0), word(1)}, bound{word(2), word(3) &^ stopsOnDayBit}, word(3)&stopsOnDayBit != 0}
}
