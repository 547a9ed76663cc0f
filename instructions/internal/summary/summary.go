// Package summary works out aggregates per group, for aggregate, pivot and window.
//
// Each aggregate function is an accumulator with a little state per group. Arguments are read on every core, and
// taken in by one batch at a time, so that first, last and list see the rows in order. The functions that need all
// of a group's values sort them instead of keeping them, and so stay within the memory budget.
package summary

import (
	"slices"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/expression"
)

// Plan is what to work out for each group.
type Plan struct {
	Keys []int
	// Calls and Results come from an [expression.Grouping].
	Calls   []expression.Aggregate
	Results []*expression.Program
	// Header describes the keys, followed by the results.
	Header engine.Header
	Zone   *time.Location
}

// Apply returns one row per group, in order of first appearance.
func (p *Plan) Apply(in engine.Rows) engine.Rows {
	step := groupby.Step{Keys: p.Keys, Header: slices.Concat(p.Header[:len(p.Keys)], make(engine.Header, len(p.Calls)))}
	used, arguments := slices.Clone(p.Keys), make([]argument, len(p.Calls))
	for i, call := range p.Calls {
		arguments[i] = argument{call.Argument, functions[call.Function].reads, in.Header, p.Zone}
		step.GroupBytes += functions[call.Function].groupBytes
		used = append(used, call.Columns()...)
	}
	step.Check = func(b *engine.Batch) error {
		_, err := readAll(b, arguments)
		return err
	}
	step.Run = func(g *groupby.Groups) error { return p.run(g, arguments) }
	return groupby.Apply(in.BlankExcept(used), step).Map(p.Header, p.complete)
}

func (p *Plan) run(g *groupby.Groups, arguments []argument) error {
	all := make(accumulators, len(p.Calls))
	for i, call := range p.Calls {
		all[i] = functions[call.Function].start(setup{g, call, len(p.Calls)})
	}
	defer all.free()
	err := g.Each(func(rows *groupby.Rows) error {
		values, err := readAll(rows.Batch, arguments)
		if err != nil {
			return err
		}
		return all.add(rows, values)
	})
	if err == nil {
		err = all.finish()
	}
	if err != nil {
		return err
	}
	return g.Summarize(func(b *engine.Batch, first int) error {
		calls, err := all.results(b, engine.Sequence(b.Arena, first, first+b.Len))
		b.Add(calls...)
		return err
	})
}

// complete turns a batch of keys and calls into keys and results.
func (p *Plan) complete(b *engine.Batch) error {
	results := slices.Clone(b.Columns[:len(p.Keys)])
	for _, result := range p.Results {
		column, err := result.Column(b)
		if err != nil {
			return err
		}
		results = append(results, column)
	}
	b.Columns = results
	return nil
}
