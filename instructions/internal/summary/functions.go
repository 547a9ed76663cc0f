package summary

import (
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/scalar"
)

// accumulator works out one aggregate for the groups of one pass.
type accumulator interface {
	// add is called on every core.
	add(rows *groupby.Rows, v values) error
	// results returns the aggregate of a group for each row of the batch.
	results(b *engine.Batch, groups []int32) (engine.Column, error)
}

// accumulators has an accumulator for each call, or nil if something else works that out.
type accumulators []accumulator

func (all accumulators) add(rows *groupby.Rows, values []values) (err error) {
	for i, a := range all {
		if a != nil && err == nil {
			err = a.add(rows, values[i])
		}
	}
	return err
}

// finish follows the last add.
func (all accumulators) finish() (err error) {
	for _, a := range all {
		if s, ok := a.(*sorting); ok && err == nil {
			err = s.finish()
		}
	}
	return err
}

func (all accumulators) results(b *engine.Batch, groups []int32) (columns []engine.Column, err error) {
	columns = engine.Make[engine.Column](b.Arena, len(all))
	for i, a := range all {
		if a != nil && err == nil {
			columns[i], err = a.results(b, groups)
		}
	}
	return columns, err
}

func (all accumulators) free() {
	for _, a := range all {
		if s, ok := a.(*sorting); ok {
			s.sorter.Free()
		}
	}
}

type function struct {
	reads      reading
	groupBytes int
	start      func(setup) accumulator
	slide      func(expression.Aggregate) frame
}

// setup is what an accumulator starts with.
type setup struct {
	groups *groupby.Groups
	call   expression.Aggregate
	calls  int // in the whole plan
}

var functions = map[string]function{
	"count":          {asText, subtotalBytes, startTotals(countOf), slideTotal(countOf)},
	"sum":            {asNumber, subtotalBytes, startTotals(sumOf), slideTotal(sumOf)},
	"avg":            {asNumber, subtotalBytes, startTotals(averageOf), slideTotal(averageOf)},
	"first":          {asText, cellBytes, startChoice(isLower), slideChoice(isLower)},
	"last":           {asText, cellBytes, startChoice(isNotLower), slideChoice(isNotLower)},
	"min":            {asRank, 2 * cellBytes, startChoice(isLower), slideChoice(isLower)},
	"max":            {asRank, 2 * cellBytes, startChoice(isHigher), slideChoice(isHigher)},
	"median":         {asNumber, cellBytes, startMedian, slideMedian},
	"count_distinct": {asText, cellBytes, startCountDistinct, func(expression.Aggregate) frame { return distinctFrame{} }},
	"list": {asText, cellBytes, startList,
		func(call expression.Aggregate) frame { return &listFrame{list: list{separator: call.Separator}} }},
}

// reading is how a function reads its argument.
type reading int

const (
	asText reading = iota
	asNumber
	asRank
)

// argument is what an aggregate is taken of.
type argument struct {
	program *expression.Program // nil in count()
	reads   reading
	header  engine.Header
	zone    *time.Location
}

// values is an argument in each row of a batch. Its reading says which fields are set.
type values struct {
	numbers []scalar.Number
	column  engine.Column
	texts   []string
	ranks   []string // see [orderby.Order.Keys]
	order   []string // the key of each row in a window's order, if it has one
}

func (v *values) isEmpty(row int) bool {
	switch {
	case v.numbers != nil:
		return v.numbers[row].IsEmpty()
	case v.ranks != nil:
		return v.ranks[row][0] == scalar.EmptyKey
	}
	return v.texts != nil && v.texts[row] == ""
}

func readAll(b *engine.Batch, arguments []argument) (all []values, err error) {
	all = engine.Make[values](b.Arena, len(arguments))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = arguments[i].read(b)
	}
	return all, err
}

func (a *argument) read(b *engine.Batch) (v values, err error) {
	if a.program == nil {
		return v, nil
	}
	if a.reads == asNumber {
		v.numbers, err = a.program.Numbers(b)
		return v, err
	}
	column, err := a.program.Column(b)
	if err != nil {
		return v, err
	}
	return a.readCells(b, column)
}

// readAgain reads a column in which the argument's values were held. They have been read once without an error.
func (a *argument) readAgain(b *engine.Batch, column int) (v values, err error) {
	if a.reads != asNumber {
		return a.readCells(b, b.Columns[column])
	}
	v.numbers, err = b.Numbers(column, "")
	return v, err
}

func (a *argument) readCells(b *engine.Batch, column engine.Column) (v values, err error) {
	v.column, v.texts = column, b.TextsOf(column)
	if a.reads == asRank {
		field := engine.Field{Type: a.program.Type()}
		if columns := a.program.Columns(); len(columns) == 1 {
			field.Name = a.header[columns[0]].Name
		}
		alone := *b
		alone.Columns = []engine.Column{column}
		v.ranks, err = orderby.Order{Header: engine.Header{field}, Columns: []int{0}, Zone: a.zone}.Keys(&alone)
	}
	return v, err
}
