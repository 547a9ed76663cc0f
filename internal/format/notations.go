package format

import (
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/scalar"
)

// openingRows is how many rows are looked at for [scalar.Notation.Opening].
const openingRows = 1000

// survey works out how the columns of one table write numbers and dates. Each of its passes is made at most once, for
// all columns, and only when a cell raises the question.
type survey struct {
	choices
	width      int
	semicolons bool
	// plain reports whether a column's numbers are stored as such, and so were never spelled by a person.
	plain     func(column int) bool
	totalRows func() [][]string
	// A pass that is cancelled may be followed by another, so each starts its evidence afresh.
	ahead *input.Lookahead
	each  engine.Each

	numbers, dates func() (*findings, error)
	// opening has the first rows, or is nil if they are all.
	opening func() (*findings, error)
}

// findings is the evidence of a pass: by column, and of all columns that count for the others.
type findings struct {
	columns []evidence
	table   evidence
}

// notations returns each column's notation.
func (f *File) notations(c choices) []*scalar.Notation {
	s := &survey{choices: c, width: len(f.header), totalRows: func() [][]string { return nil }}
	var hadNoComma func() bool
	if text, ok := f.reader.(laidOut); ok {
		s.semicolons, s.totalRows, hadNoComma = text.UsesSemicolons(), text.TotalRows, text.HadNoDecimalComma
	}
	typed, _ := f.reader.(interface{ HoldsNumbers(column int) bool })
	s.plain = func(column int) bool {
		return f.header[column].Native == engine.NumberType || typed != nil && typed.HoldsNumbers(column)
	}
	s.prepare(f.ahead, f.pass)
	notations := make([]*scalar.Notation, s.width)
	for i := range notations {
		notations[i] = scalar.NewNotation(
			func() (scalar.DecimalMark, error) { return s.decimalMark(i) },
			func() (scalar.DateOrder, error) { return s.dateOrder(i) })
		notations[i].Respelled = scalar.Once(func() (bool, error) { return s.isRespelled(i) })
		notations[i].Opening = func() (scalar.DecimalMark, error) { return s.openingMark(i) }
		notations[i].HadNoComma = hadNoComma
	}
	return notations
}

// RespelledByCells answers [scalar.Notation.Respelled] for rows whose file is gone, from their cells and from what is
// known of a column's decimal mark: the mark, an error if the file does not settle it, or neither.
func RespelledByCells(rows engine.Rows, ahead *input.Lookahead) func(column int, known scalar.DecimalMark, unsettled error) (bool, error) {
	s := &survey{width: len(rows.Header), totalRows: func() [][]string { return nil }}
	s.plain = func(column int) bool {
		return rows.Header[column].Type != engine.Untyped || rows.Header[column].Native == engine.NumberType
	}
	s.prepare(ahead, rows.Each)
	return func(column int, known scalar.DecimalMark, unsettled error) (bool, error) {
		found, err := s.numbers()
		if err != nil || s.plain(column) {
			return false, err
		}
		if own := &found.columns[column]; known != scalar.UnknownMark || unsettled != nil {
			return own.holdsAmounts() && (known != scalar.Point || own.has(commaFraction)), nil
		}
		return s.respelledBy(found, column), nil
	}
}

func (s *survey) prepare(ahead *input.Lookahead, each func(*engine.Run, engine.Visit) error) {
	s.ahead, s.each = ahead, each
	s.numbers = scalar.Once(func() (*findings, error) { return s.gather(numberClues) })
	s.dates = scalar.Once(func() (*findings, error) { return s.gather(dateClues) })
	s.opening = scalar.Once(s.gatherOpening)
}

// gather reads every cell.
func (s *survey) gather(read func(cell string) clues) (*findings, error) {
	all := make([]evidence, s.width)
	var mu sync.Mutex
	err := s.ahead.Do(func(run *engine.Run) error {
		clear(all)
		return s.each(run, func(b *engine.Batch) error {
			own := batchEvidence(b, b.Len, read)
			mu.Lock()
			defer mu.Unlock()
			mergeEvidence(all, own)
			return nil
		})
	})
	for _, row := range s.totalRows() {
		for c, cell := range row {
			if cell != "" && read(cell)&(showsPoint|showsComma) != 0 {
				all[c].add(row[c:c+1], read, func(int) int64 { return 0 })
			}
		}
	}
	return s.sumUp(all), err
}

func (s *survey) gatherOpening() (*findings, error) {
	all := make([]evidence, s.width)
	err := s.ahead.Do(func(run *engine.Run) error {
		clear(all)
		left := openingRows
		return s.each(run, engine.InOrder(func(b *engine.Batch) error {
			mergeEvidence(all, batchEvidence(b, min(left, b.Len), numberClues))
			if left -= b.Len; left <= 0 {
				return engine.ErrEnough
			}
			return nil
		}))
	})
	if errors.Is(err, engine.ErrEnough) {
		return s.sumUp(all), nil
	}
	return nil, err
}

func (s *survey) sumUp(columns []evidence) *findings {
	found := &findings{columns: columns}
	for c := range columns {
		if columns[c].holdsAmounts() && !s.plain(c) {
			found.table.merge(&columns[c])
		}
	}
	return found
}

// deciding returns the column's own evidence, or that of the table if the column shows nothing.
func (f *findings) deciding(column int) (e *evidence, scope string) {
	if own := &f.columns[column]; own.mark() != 0 {
		return own, "column"
	}
	return &f.table, "file"
}

func (s *survey) decimalMark(column int) (scalar.DecimalMark, error) {
	if s.plain(column) {
		return scalar.Point, nil
	}
	if s.decimal != scalar.UnknownMark {
		return s.decimal, nil
	}
	found, err := s.numbers()
	if err != nil {
		return scalar.UnknownMark, err
	}
	return s.markShown(found, column)
}

func (s *survey) markShown(found *findings, column int) (scalar.DecimalMark, error) {
	const advice = `set decimal = "." or ","`
	switch e, scope := found.deciding(column); {
	case e.has(showsPoint | showsComma):
		return scalar.UnknownMark, fmt.Errorf("the %s has both a decimal point (%s) and a decimal comma (%s); %s",
			scope, e.examples[0], e.examples[1], advice)
	case e.has(showsComma):
		return scalar.Comma, nil
	case e.has(showsPoint):
		return scalar.Point, nil
	case s.semicolons:
		return scalar.UnknownMark, errors.New("no other number in this file with semicolons shows the decimal mark; " + advice)
	case found.columns[column].has(whole | paddedPoint):
		// A program that prints 1.310 for a decimal would print 15 as 15.000.
		return scalar.UnknownMark, errors.New("the column has both whole numbers and numbers such as 1.310, so its points " +
			"may group thousands, and no other number in the file shows the decimal mark; " + advice)
	}
	return scalar.Point, nil
}

func (s *survey) isRespelled(column int) (bool, error) {
	if s.plain(column) || s.decimal == scalar.Point {
		return false, nil
	}
	found, err := s.numbers()
	return err == nil && s.respelledBy(found, column), err
}

func (s *survey) openingMark(column int) (scalar.DecimalMark, error) {
	if s.plain(column) || s.decimal == scalar.Point {
		return scalar.Point, nil
	}
	if s.decimal == scalar.Comma {
		return scalar.UnknownMark, nil
	}
	opening, err := s.opening()
	if opening == nil {
		return scalar.UnknownMark, err
	}
	switch own := &opening.columns[column]; {
	case own.mark() == showsPoint || opening.table.mark() == showsPoint:
		return scalar.Point, nil
	case opening.table.mark() == showsComma && own.numbers > 0 && own.holdsAmounts() && !own.has(listOfDigits):
		return scalar.Comma, nil
	}
	return scalar.UnknownMark, nil
}

func (s *survey) respelledBy(found *findings, column int) bool {
	own := &found.columns[column]
	if !own.holdsAmounts() || s.decimal == scalar.Comma {
		return own.holdsAmounts()
	}
	// Without a cell that could be misread, "1,2" is left alone where it is more likely a list than a number.
	if !own.has(ambiguous) && (own.has(listOfDigits) || found.table.has(showsPoint) && !s.semicolons) {
		return false
	}
	mark, err := s.markShown(found, column)
	return mark == scalar.Comma || err != nil && own.seen&(ambiguous|showsComma) != 0
}

func (s *survey) dateOrder(column int) (scalar.DateOrder, error) {
	const advice = `set date_order = "dmy" or "mdy"`
	if s.order != scalar.UnknownOrder {
		return s.order, nil
	}
	found, err := s.dates()
	if err != nil {
		return scalar.UnknownOrder, err
	}
	switch e, scope := found.deciding(column); {
	case e.has(showsDayFirst|showsMonthFirst) && scope == "column":
		return scalar.UnknownOrder, fmt.Errorf("%w (%s and %s); correct the cells that are wrong, or %s to find them",
			scalar.ErrMixedOrder, e.examples[0], e.examples[1], advice)
	case e.has(showsDayFirst | showsMonthFirst):
		return scalar.UnknownOrder, fmt.Errorf("no date in the column shows whether the day or the month comes first, "+
			"and the other columns disagree (%s and %s); %s", e.examples[0], e.examples[1], advice)
	case e.has(showsDayFirst):
		return scalar.DayFirst, nil
	case e.has(showsMonthFirst):
		return scalar.MonthFirst, nil
	}
	return scalar.UnknownOrder, errors.New("no other date in the file shows whether the day or the month comes first; " + advice)
}
