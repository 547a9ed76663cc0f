package format

import (
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// columnOrders collects where the dates of one column of a result come from.
type columnOrders struct {
	mu      sync.Mutex
	sources map[dateSource]struct{}
}

// dateSource is a column of a file, and whether its dates are like 05.01.2026, which always has the day first.
type dateSource struct {
	notation *scalar.Notation
	dotted   bool
}

// add notes the dates that start with a day or a month in a column of a batch, and reports whether there are any.
func (o *columnOrders) add(b *engine.Batch, c int) (found bool) {
	column := b.Columns[c]
	notation, sole := column.SoleNotation()
	var last dateSource
	for row, text := range b.Texts(c) {
		separator := dayAndMonthSeparator(text)
		if separator == 0 {
			continue
		}
		if !sole {
			notation = column.Notation(row)
		}
		if source := (dateSource{notation, separator == '.'}); source != last && scalar.IsDate(text) {
			o.mu.Lock()
			if o.sources == nil {
				o.sources = map[dateSource]struct{}{}
			}
			o.sources[source], last, found = struct{}{}, source, true
			o.mu.Unlock()
		}
	}
	return found
}

// differ reports whether the dates come from files that have different orders. A file that does not show its order
// differs from none.
func (o *columnOrders) differ() bool {
	notations := map[*scalar.Notation]bool{}
	for source := range o.sources {
		notations[source.notation] = true
	}
	if len(notations) < 2 {
		return false
	}
	orders := map[scalar.DateOrder]bool{}
	for source := range o.sources {
		if source.dotted {
			orders[scalar.DayFirst] = true
		} else if order, err := source.notation.Order(); err == nil {
			orders[order] = true
		}
	}
	return orders[scalar.DayFirst] && orders[scalar.MonthFirst]
}

// dayAndMonthSeparator returns the separator of a text that starts like 1/5/2026 or 05.01.2026, and else 0.
func dayAndMonthSeparator(text string) byte {
	if text = scalar.TrimSpace(text); len(text) < len("1/5/2026") || !scalar.IsDigit(text[0]) {
		return 0
	}
	at := 1
	if scalar.IsDigit(text[1]) {
		at = 2
	}
	if c := text[at]; (c == '/' || c == '-' || c == '.') && scalar.IsDigit(text[at+1]) && (text[at+2] == c || text[at+3] == c) {
		return c
	}
	return 0
}
