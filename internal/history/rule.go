package history

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/matching"
	"github.com/weft/weft/internal/scalar"
)

// Rule says which rows a later extract replaces. Under the zero value it replaces none.
type Rule struct {
	Layout
	Gaps Gaps `json:"gaps,omitempty" toml:"gaps"`
}

// Layout is the part of a rule that decides how an extract is stored.
type Layout struct {
	// By is the column of days. Within narrows what is replaced to the values that the extract has in these columns.
	By     string   `json:"by,omitempty" toml:"by"`
	Within []string `json:"within,omitempty" toml:"within"`
	Keys   []string `json:"keys,omitempty" toml:"keys"`
	// Zone tells the day of a time with an offset.
	Zone *time.Location `json:"-" toml:"-"`
}

// Gaps says what it means that an extract without a window lacks a day between its first and its last.
type Gaps string

// The meanings of a gap. If none is chosen, a gap over older rows is an error.
const (
	ClearGaps Gaps = "clear"
	KeepGaps  Gaps = "keep"
)

// Window is the days that an extract covers, both included. Days are in ISO 8601, and so compare as text.
type Window struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// IsSet reports whether there is a window.
func (w Window) IsSet() bool { return w.From != "" }

func (w Window) String() string { return w.From + " to " + w.To }

// Has reports whether a day is in the window.
func (w Window) Has(day string) bool { return w.From <= day && day <= w.To }

// keyNames returns the columns by which rows are compared with those of other extracts.
func (l Layout) keyNames() []string { return slices.Concat(l.Within, l.Keys) }

func findColumns(header engine.Header, names ...string) ([]int, error) {
	columns := make([]int, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = header.Find(name); err != nil {
			return nil, fmt.Errorf("history: %w", err)
		}
	}
	return columns, nil
}

// keysOf returns the keys of a batch's rows in the form in which a join compares them.
func (l Layout) keysOf(b *engine.Batch, header engine.Header) (matching.Keys, error) {
	columns, err := findColumns(header, l.keyNames()...)
	if err != nil {
		return matching.Keys{}, err
	}
	matcher := matching.New(matching.Auto, false, l.Zone, len(columns))
	keys, err := matcher.Right(b, header, columns)
	if err == nil {
		err = matcher.Unsettled()
	}
	return keys, err
}

// day is a calendar day as the number YYYYMMDD.
type day int32

func (d day) String() string { return fmt.Sprintf("%04d-%02d-%02d", d/10000, d/100%100, d%100) }

// readDays returns each row's day, which must be in the window.
func (s *splitter) readDays(b *engine.Batch) ([]day, error) {
	if s.By == "" {
		return engine.Make[day](b.Arena, b.Len), nil
	}
	errorAt := func(row int, err error) error { return b.CellError(row, s.by, s.header[s.by].Name, err) }
	// A batch has few distinct days, so most cells are found here.
	var known [256]struct {
		text string
		day  day
	}
	column, texts := b.Columns[s.by], b.Texts(s.by)
	_, sole := column.SoleNotation()
	days := engine.MakeDirty[day](b.Arena, b.Len)
	for row, text := range texts {
		if text == "" {
			return nil, errorAt(row, errNoDay)
		}
		slot := &known[text[len(text)-1]+10*text[max(len(text)-2, 0)]+37*text[min(1, len(text)-1)]]
		if slot.text != text || !sole {
			date, hasOffset, err := DayOf(column, row, text, s.Zone)
			if err == nil && date.IsEmpty() {
				err = errNoDay
			}
			if err != nil {
				return nil, errorAt(row, err)
			}
			if hasOffset && !s.zoned.Load() {
				s.zoned.Store(true)
			}
			year, month, dayOfMonth := date.Time(time.UTC).Date()
			slot.text, slot.day = text, day(year*10000+int(month)*100+dayOfMonth)
		}
		days[row] = slot.day
	}
	if w := s.Window; w.IsSet() && (!w.Has(slices.Min(days).String()) || !w.Has(slices.Max(days).String())) {
		row := slices.IndexFunc(days, func(d day) bool { return !w.Has(d.String()) })
		return nil, errorAt(row, fmt.Errorf("%s is outside the window of this fetch, %s; "+
			"ask the source for those days, or change the window", days[row], w))
	}
	return days, nil
}

var errNoDay = errors.New("the date is empty, so the row belongs to no day of the history; fill it in, or drop the row with select")

// DayOf reads a cell as a day. 20260131 is one, and a time with an offset has its day in the zone.
func DayOf(column engine.Column, row int, text string, zone *time.Location) (_ scalar.Date, hasOffset bool, _ error) {
	date, err := column.Date(row, text)
	if err != nil {
		if n, ok := scalar.ParsePlainNumber(text, scalar.Point); ok && !scalar.EightDigitDay(n).IsEmpty() {
			return scalar.EightDigitDay(n), false, nil
		}
	} else if date.HasOffset() {
		return scalar.DayOf(date.Time(zone).In(zone)), true, nil
	}
	return date.Day(), false, err
}
