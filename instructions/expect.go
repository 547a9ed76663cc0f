package instructions

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

var expectSpec = spec.Spec{
	Name:    "expect",
	Summary: "Checks that every row meets a condition, or that a key is unique.",
	Details: "A row fails if the condition does not hold, or if an earlier row has the same `unique` columns. Then " +
		"`fail` stops the run, `warn` keeps the row, `drop` removes it, and `break` removes it and all that follow. " +
		"The run's report, which is kept with the extract, counts the rows that failed and shows the first few. " +
		"A comparison with an empty cell does not hold, so allow for one with `{Spend} is None or {Spend} >= 0`.\n\n" +
		keysAsTyped,
	Leading: 2,
	Example: spec.Example{
		Script: `expect({Clicks} <= num({Impressions}), "more clicks than impressions", action = "drop")`,
		Input:  "Ad,Impressions,Clicks\nSpring,900,12\nSummer,3,40\n",
		Want:   "Ad,Impressions,Clicks\nSpring,900,12\n",
	},
	New: func() spec.Options { return &expectOptions{Action: spec.FailAction} },
}

type expectOptions struct {
	Condition spec.Formula  `option:"condition" help:"What must hold in every row."`
	Message   string        `option:"message" help:"What to say if it does not."`
	Unique    []spec.Column `option:"unique" help:"In place of a condition: the columns that no two rows may share."`
	Action    spec.Action   `option:"action" choices:"fail|warn|drop|break" help:"What to do about a row that fails."`
}

func (o *expectOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	e := &expectation{header: in.Header}
	report := spec.CheckReport{Message: o.Message, Action: o.Action}
	switch {
	case o.Condition.IsSet() == (len(o.Unique) > 0):
		if !c.Failed() {
			c.Errorf(c.At(nil), "expect checks one thing; give it either a condition or unique = [...]")
		}
		return in
	case o.Condition.IsSet():
		e.condition = c.Condition(in.Header, o.Condition)
		e.shown, report.Check = e.condition.Columns(), strings.TrimSpace(o.Condition.At.Text())
	default:
		e.shown = c.DistinctColumns(in.Header, o.Unique)
		report.Check = "unique " + phrase.QuoteAll(in.Header.Pick(e.shown).Names(), "and")
		in = grouped(in, groupby.Step{Keys: e.shown, Header: in.Header.With(engine.Field{}), Run: markRepeats}).Reading(e.shown...)
	}
	c.Report.Checks = []spec.CheckReport{report}
	e.report = &c.Report.Checks[0]
	out := in.Map(e.header, e.apply).Reading(e.shown...)
	switch {
	case e.condition == nil:
		return out.Reading(len(e.header))
	case o.Action == spec.BreakAction:
		return out
	}
	out.RowByRow().AnyOrder = false // its report shows the first rows that fail
	return out
}

// markRepeats adds a column that says where a row's key was first seen, and is empty if that was here.
func markRepeats(g *groupby.Groups) error {
	return g.Map(func(rows *groupby.Rows) error {
		places, text := engine.Make[string](rows.Arena, rows.Len), rows.Arena.Builder()
		for row := range places {
			if rows.IsFirst(row) {
				continue
			}
			places[row] = "an earlier row"
			if first := rows.FirstPlace(row); first.Line > 0 {
				text.Bytes = strconv.AppendInt(append(append(text.Bytes, first.Source...), ':'), first.Line, 10)
				places[row] = text.Done()
			}
		}
		rows.Add(rows.TextColumn(places))
		return nil
	})
}

// maxSamples is how many failed rows a check reports.
const maxSamples = 5

type expectation struct {
	header    engine.Header
	condition *expression.Program // nil if the rows come from markRepeats
	shown     []int               // the columns that explain a failure

	turn   engine.Turn // guards the report
	report *spec.CheckReport
}

func (e *expectation) apply(b *engine.Batch) error {
	passes, unreadable := e.test(b)
	err := e.turn.Do(b, func() error {
		if e.report.Action == spec.BreakAction && e.report.Failed > 0 {
			passes = nil
			e.report.Dropped += int64(b.Len)
			return nil
		}
		if unreadable != nil {
			return unreadable
		}
		return e.record(b, passes)
	})
	if err != nil {
		return err
	}
	b.Columns = b.Columns[:len(e.header)]
	if e.report.Action != spec.WarnAction {
		b.Filter(passes, true)
	}
	return nil
}

// stops reports whether the check ends at the first row that fails.
func (e *expectation) stops() bool {
	return e.report.Action == spec.FailAction || e.report.Action == spec.BreakAction
}

// test reports whether each row passes. If the check stops, the result ends with the first that does not.
func (e *expectation) test(b *engine.Batch) ([]bool, error) {
	passes, err := e.holds(b)
	if first := slices.Index(passes, false); first >= 0 && e.stops() {
		// A cell that cannot be read does not matter if it comes after the stop.
		return passes[:first+1], nil
	}
	return passes, err
}

func (e *expectation) holds(b *engine.Batch) ([]bool, error) {
	if e.condition != nil {
		return e.condition.Holds(b)
	}
	passes := engine.Make[bool](b.Arena, b.Len)
	for row, firstSeen := range b.Texts(len(e.header)) {
		passes[row] = firstSeen == ""
	}
	return passes, nil
}

func (e *expectation) record(b *engine.Batch, passes []bool) error {
	r, failed := e.report, engine.Where(b.Arena, passes, false)
	r.Rows, r.Failed = r.Rows+int64(len(passes)), r.Failed+int64(len(failed))
	for _, row := range failed[:min(len(failed), maxSamples-len(r.Samples))] {
		r.Samples = append(r.Samples, e.sample(b, int(row)))
	}
	switch {
	case r.Action == spec.DropAction || r.Action == spec.BreakAction:
		r.Dropped += int64(len(failed) + b.Len - len(passes))
	case r.Action == spec.FailAction && len(failed) > 0:
		return b.RowError(int(failed[0]), errors.New(r.Failure()+`; correct the data, or set action = "warn" or "drop"`))
	}
	return nil
}

func (e *expectation) sample(b *engine.Batch, row int) spec.CheckSample {
	cells := b.Row(row)
	var sample spec.CheckSample
	if place := b.Place(row); place.Line > 0 {
		sample.Place = place.String()
	}
	var values []string
	for _, column := range e.shown {
		values = append(values, fmt.Sprintf("{%s} is %s", e.header[column].Name, phrase.Quote(cells[column])))
	}
	sample.Values = strings.Join(values, ", ")
	if e.condition == nil {
		sample.Values += ", as in " + cells[len(e.header)]
	}
	return sample
}
