package matching

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// dateKinds is a set of the kinds of date that keys can be. A key can hardly match a side that has dates, but none of
// its kind, so that is a near miss.
type dateKinds uint32

const (
	day dateKinds = 1 << iota
	midnight
	timeOfDay
	// Dates that weft will not guess at match only their own spelling.
	shortYearWithSlashes
	shortYearWithDots
	shortYearOtherwise
	noYear
	zoneName
	unreadDayFirst
	unreadMonthFirst
	unreadPadded   // 01/05/26
	unreadUnpadded // 1/5/26

	kindCount     = iota
	unreadOrder   = unreadDayFirst | unreadMonthFirst
	unreadPadding = unreadPadded | unreadUnpadded
)

func readKind(d scalar.Date, zone *time.Location) dateKinds {
	switch {
	case d.IsDay():
		return day
	case canonicalDate(d, zone).IsDay():
		return midnight
	}
	return timeOfDay
}

// unreadKind takes the results of [scalar.ParseDateOrExplain] for a date that it does not read.
func unreadKind(text string, order scalar.DateOrder, reason error) dateKinds {
	kind := shortYearOtherwise
	switch {
	case errors.Is(reason, scalar.ErrNoYear):
		kind = noYear
	case errors.Is(reason, scalar.ErrZoneName):
		kind = zoneName
	case text[1] == '/' || text[2] == '/':
		kind = shortYearWithSlashes
	case text[1] == '.' || text[2] == '.':
		kind = shortYearWithDots
	}
	switch order {
	case scalar.DayFirst:
		kind |= unreadDayFirst
	case scalar.MonthFirst:
		kind |= unreadMonthFirst
	}
	return kind | padding(text)
}

// padding tells from the first two numbers in a date whether it writes a leading zero.
func padding(text string) (kinds dateKinds) {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	for _, number := range numbers[:min(len(numbers), 2)] {
		if len(number) == 1 {
			kinds |= unreadUnpadded
		} else if number[0] == '0' {
			kinds |= unreadPadded
		}
	}
	return kinds
}

// kindsSeen is the kinds of date in one key column of the right side, with the earliest key of each.
type kindsSeen struct {
	kinds    atomic.Uint32
	examples [kindCount]engine.Earliest[string]
}

func (s *kindsSeen) add(b *engine.Batch, kinds dateKinds, text string) {
	for rest := uint32(kinds); rest != 0; rest &= rest - 1 {
		s.examples[bits.TrailingZeros32(rest)].Offer(b, func() string { return strings.Clone(text) })
	}
	s.kinds.Or(uint32(kinds))
}

// check returns an error if a left key is of another kind than all the right's dates.
func (s *kindsSeen) check(left dateKinds, text string) error {
	right := dateKinds(s.kinds.Load())
	allowed := right
	switch {
	case right&timeOfDay != 0:
		allowed |= midnight
	case right&(day|midnight) != 0:
		allowed |= day | midnight
	}
	for _, either := range []dateKinds{unreadOrder, unreadPadding} {
		if right&either == 0 {
			allowed |= either
		}
	}
	if right == 0 || left&^allowed == 0 {
		return nil
	}
	// The last kind tells most: a time of day rather than midnight, and a date that shows its order or padding.
	other := s.examples[bits.Len32(uint32(right))-1].Value()
	const orExact = `, or write match = "exact" to compare them as text`
	for _, key := range []string{text, other} {
		if _, _, reason := scalar.ParseDateOrExplain(key, scalar.UnknownOrder); scalar.IsUnreadDate(reason) {
			return fmt.Errorf("the key %s cannot be compared with the right side's dates, such as %s, because %s %w; %s%s",
				phrase.Quote(text), phrase.Quote(other), phrase.Quote(key), reason, scalar.AdviceFor(reason), orExact)
		}
	}
	is, are := "a time", "days"
	if left == day {
		is, are = "a day", "times"
	}
	return fmt.Errorf(`the key %s is %s, but the right side has %s, such as %s; `+
		`cut the times to days with date_trunc(..., "day")%s`, phrase.Quote(text), is, are, phrase.Quote(other), orExact)
}
