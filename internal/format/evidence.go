package format

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// clues are what cells show about how their column is written.
type clues uint16

const (
	showsPoint    clues = 1 << iota // 1.5
	showsComma                      // 1,5 or 1.234.567
	commaFraction                   // 1,5
	whole                           // 15
	ambiguous                       // 1.234 or 1,234
	paddedPoint                     // 1.230
	leadingZero                     // 007 or 001.500
	listOfDigits                    // 1,2,3 or 10.0.0.1
	notNumber

	// Dates use the same two bits, for which evidence keeps an example each.
	showsDayFirst, showsMonthFirst = showsPoint, showsComma
)

func numberClues(cell string) clues {
	// Every cell of the file comes by here, and most need no parsing.
	padded := len(cell) > 1 && cell[0] == '0' && scalar.IsDigit(cell[1])
	switch {
	case scalar.AllDigits(cell) && padded:
		return whole | leadingZero
	case scalar.AllDigits(cell):
		return whole
	case len(cell) == len("AT") && scalar.IsLetter(cell[0]),
		len(cell) == len("05.01.2026") && (cell[2] == '.' && cell[5] == '.' || scalar.HasDayShape(cell)):
		return notNumber
	}
	n, shown, err := scalar.ParseNumber(cell, scalar.UnknownMark)
	switch {
	case shown == scalar.Point && n.Scale() >= 9 && strings.IndexByte(cell, '.') >= 9:
		return notNumber // an ID such as 1703400164.1942137210
	case shown == scalar.Point && padded && n.Scale() == 3:
		return showsPoint | leadingZero
	case shown == scalar.Point:
		return showsPoint
	case shown == scalar.Comma && strings.IndexByte(cell, ',') >= 0:
		return showsComma | commaFraction
	case shown == scalar.Comma:
		return showsComma
	case err == scalar.ErrAmbiguous: //nolint:errorlint // it is never wrapped, and errors.Is is slow
		if point := strings.LastIndexByte(cell, '.'); point > 0 && scalar.IsDigit(cell[point-1]) &&
			strings.HasPrefix(cell[min(point+3, len(cell)):], "0") {
			return ambiguous | paddedPoint
		}
		return ambiguous
	case err == nil && n.IsEmpty():
		return 0
	case err == nil && cell[0] == '+' && strings.Contains(cell, " ") && n.Scale() == 0 && len(cell) > len("+1 234 567"):
		return whole | leadingZero // a telephone number, whose plus stands for 00
	case err == nil:
		return whole
	case !scalar.IsDigit(cell[0]) || strings.Trim(cell, "0123456789., ") != "":
		return notNumber
	case padded:
		return notNumber | leadingZero
	}
	return notNumber | listOfDigits
}

func dateClues(cell string) clues {
	if separator := dayAndMonthSeparator(cell); separator != '/' && separator != '-' {
		return 0
	}
	switch _, shown, _ := scalar.ParseDate(cell, scalar.UnknownOrder); shown {
	case scalar.DayFirst:
		return showsDayFirst
	case scalar.MonthFirst:
		return showsMonthFirst
	}
	return 0
}

// evidence is what the cells of one column show.
type evidence struct {
	seen            clues
	numbers, others int
	examples        [2]example // the earliest cells with showsPoint and with showsComma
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

// has reports whether all these clues were seen.
func (e *evidence) has(c clues) bool { return e.seen&c == c }

// mark returns those of showsPoint and showsComma that were seen.
func (e *evidence) mark() clues { return e.seen & (showsPoint | showsComma) }

// holdsAmounts tells a column of amounts from one of names, where the odd "1.5" says nothing about the decimal mark,
// and from one of identifiers such as 001.500.
func (e *evidence) holdsAmounts() bool {
	return e.others <= e.numbers && (!e.has(leadingZero) || e.has(commaFraction))
}

func (e *evidence) add(cells []string, read func(string) clues, line func(row int) int64) {
	for row, cell := range cells {
		if cell == "" {
			continue
		}
		found := read(cell)
		if found&notNumber != 0 {
			e.others++
		} else if found != 0 {
			e.numbers++
		}
		if mark := found &^ e.seen & (showsPoint | showsComma); mark != 0 {
			e.examples[mark/showsComma] = example{strings.Clone(cell), line(row)}
		}
		e.seen |= found
	}
}

func (e *evidence) merge(other *evidence) {
	for i, mark := range [...]clues{showsPoint, showsComma} {
		if theirs := other.examples[i]; other.has(mark) && (!e.has(mark) || theirs.line < e.examples[i].line) {
			e.examples[i] = theirs
		}
	}
	e.seen, e.numbers, e.others = e.seen|other.seen, e.numbers+other.numbers, e.others+other.others
}

// batchEvidence returns what each column shows in the first rows of a batch.
func batchEvidence(b *engine.Batch, rows int, read func(string) clues) []evidence {
	all := engine.Make[evidence](b.Arena, len(b.Columns))
	for c := range all {
		all[c].add(b.Texts(c)[:rows], read, func(row int) int64 { return b.Place(row).Line })
	}
	return all
}

func mergeEvidence(all, more []evidence) {
	for c := range all {
		all[c].merge(&more[c])
	}
}
