package format

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// reading is what one cell shows.
type reading int

const (
	firstWay  reading = iota // a decimal point, or the day first
	secondWay                // a decimal comma, or the month first
	eitherWay
	unreadable
)

func markShown(cell string) reading {
	// Every cell of the file comes by here, and most are told at a glance.
	switch {
	case scalar.AllDigits(cell):
		return eitherWay
	case scalar.HasDayShape(cell), len(cell) == len("AT") && scalar.IsLetter(cell[0]):
		return unreadable
	}
	_, shown, err := scalar.ParseNumber(cell, scalar.UnknownMark)
	switch {
	case shown == scalar.Point:
		return firstWay
	case shown == scalar.Comma:
		return secondWay
	case err == nil || err == scalar.ErrDoubtful: //nolint:errorlint // it is never wrapped, and errors.Is is slow
		return eitherWay
	}
	return unreadable
}

func orderShown(cell string) reading {
	if !maySwap(cell) {
		return eitherWay
	}
	switch _, shown, _ := scalar.ParseDate(cell, scalar.UnknownOrder); shown {
	case scalar.DayFirst:
		return firstWay
	case scalar.MonthFirst:
		return secondWay
	}
	return eitherWay
}

// maySwap turns away at a glance most cells that do not start like 1/5/2026 or 01-05-2026.
func maySwap(cell string) bool {
	if cell != "" && !scalar.IsDigit(cell[0]) {
		cell = strings.TrimSpace(cell)
	}
	return len(cell) >= len("1/5/2026") && (cell[1] == '/' || cell[2] == '/' || cell[1] == '-' || cell[2] == '-')
}

// witness is what the cells of one column show.
type witness struct {
	counts   [unreadable + 1]int
	examples [2]example // the earliest cell of each way
}

type example struct {
	cell string
	line int64
}

func (e example) String() string {
	if e.line == 0 {
		return phrase.Quote(e.cell)
	}
	return fmt.Sprintf("%s on line %d", phrase.Quote(e.cell), e.line)
}

func (w *witness) shows(way reading) bool { return w.counts[way] > 0 }

// mostlyNumbers tells a column of numbers from one of names, where the odd "1.5" says nothing about the decimal mark.
func (w *witness) mostlyNumbers() bool {
	return w.counts[unreadable] <= w.counts[firstWay]+w.counts[secondWay]+w.counts[eitherWay]
}

func (w *witness) hear(cells []string, read func(string) reading, line func(row int) int64) {
	for row, cell := range cells {
		if cell == "" {
			continue
		}
		way := read(cell)
		w.counts[way]++
		if way < eitherWay && w.counts[way] == 1 {
			w.examples[way] = example{strings.Clone(cell), line(row)}
		}
	}
}

func (w *witness) merge(other *witness) {
	for way, theirs := range other.examples {
		if other.counts[way] > 0 && (w.counts[way] == 0 || theirs.line < w.examples[way].line) {
			w.examples[way] = theirs
		}
	}
	for way, count := range other.counts {
		w.counts[way] += count
	}
}
