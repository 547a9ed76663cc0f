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
	// results returns the aggregate of each of the batch's groups, which start at first.
	results(b *engine.Batch, first int) (engine.Column, error)
}

type function struct {
	reads      reading
	groupBytes int
	start      func(setup) accumulator
}

// setup is what an accumulator starts with.
type setup struct {
	groups *groupby.Groups
	call   expression.Aggregate
	calls  int // in the whole plan
}

var functions = map[string]function{
	"count":          {asText, subtotalBytes, startTotals(countOf)},
	"sum":            {asNumber, subtotalBytes, startTotals(sumOf)},
	"avg":            {asNumber, subtotalBytes, startTotals(averageOf)},
	"first":          {asText, cellBytes, startChoice(isFirst)},
	"last":           {asText, cellBytes, startChoice(isLast)},
	"min":            {asRank, 2 * cellBytes, startChoice(isLower)},
	"max":            {asRank, 2 * cellBytes, startChoice(isHigher)},
	"median":         {asNumber, cellBytes, startMedian},
	"count_distinct": {asText, cellBytes, startCountDistinct},
	"list":           {asText, cellBytes, startList},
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
	ranks   []string // see [orderby.Keys]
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
	if v.column, err = a.program.Column(b); err != nil {
		return v, err
	}
	v.texts = b.TextsOf(v.column)
	if a.reads == asRank {
		field := engine.Field{Type: a.program.Type()}
		if columns := a.program.Columns(); len(columns) == 1 {
			field.Name = a.header[columns[0]].Name
		}
		v.ranks, err = orderby.Keys(b, a.zone, orderby.Ordering{Column: v.column, Field: field})
	}
	return v, err
}
