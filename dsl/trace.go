package dsl

import (
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/syntax"
)

// Trace is how a plan makes one column of its result.
type Trace struct {
	// Statements are those that make, change or bring the column or one that it comes from, the last one first.
	Statements []Statement
	// Sources are the columns from outside the scripts that it comes from.
	Sources []Source
}

// Statement is a step of a [Trace].
type Statement struct {
	Quotation
	// Step is the position of its report among those of a run.
	Step int `json:"step"`
	// Via has the calls that led to it, if it is in a definition, and the defined functions that it uses.
	Via   []Quotation `json:"via,omitempty"`
	Makes []Made      `json:"makes,omitempty"`
	// Uncertain says that only a run can tell its part in the column, because it is or follows a pivot or sql.
	// It then has no Makes, and MayUse lists the columns that the trace goes on with.
	Uncertain bool     `json:"uncertain,omitempty"`
	MayUse    []string `json:"may_use,omitempty"`
}

// Quotation is a statement as it is written.
type Quotation struct {
	Script string `json:"script"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
}

// Source is a column of an extract that a script reads, or of the input if Extract is zero.
type Source struct {
	Extract extracts.Used
	Column  string
}

// Trace follows the result's column of this name back through the statements. It reads no row.
func (p *Plan) Trace(column string) (Trace, error) {
	t := &tracer{plan: p, wanted: map[int][]plan.Output{}, seen: map[plan.Output]bool{}}
	if result := p.result.Node; result != nil {
		position, err := result.Header.Find(column)
		if err != nil {
			return Trace{}, err
		}
		t.follow(plan.Output{Node: result, Column: position})
	}
	for _, s := range slices.Backward(p.steps) {
		if p.result.Node == nil && s.table != nil && s.table.Node == nil {
			t.addUncertain(s, column)
		} else {
			t.addStep(s)
		}
	}
	return t.Trace, nil
}

type tracer struct {
	Trace
	plan *Plan
	// wanted has, by step, the columns of its result that are still to be followed.
	wanted map[int][]plan.Output
	seen   map[plan.Output]bool
}

func (t *tracer) follow(c plan.Output) {
	if t.seen[c] {
		return
	}
	t.seen[c] = true
	name := c.Node.Header[c.Column].Name
	if c.Node.Step == inputStep {
		t.Sources = append(t.Sources, Source{Column: name})
	} else if used, ok := t.plan.steps[c.Node.Step].Extracts[c.Node]; ok {
		t.Sources = append(t.Sources, Source{used, name})
	} else if len(c.Node.Inputs) > 0 {
		t.wanted[c.Node.Step] = append(t.wanted[c.Node.Step], c)
	}
}

func (t *tracer) addStep(s *step) {
	e := &explainer{step: s, follow: t.follow}
	for _, c := range t.wanted[s.number] {
		e.addMade(c.Node, c.Column)
	}
	if len(e.Makes) > 0 {
		t.add(s, Statement{Makes: e.Makes})
	}
}

// addUncertain adds a step whose columns are not known. The trace goes on with all that a pivot or sql reads. If a step
// only waits for another table, its input is known, and the trace goes on with the column of the name, if there is one.
func (t *tracer) addUncertain(s *step, column string) {
	e, statement := &explainer{step: s, follow: t.follow}, Statement{Uncertain: true}
	if s.node != nil {
		statement.MayUse = e.reads(s.node)
	} else if s.from != nil {
		if position := s.from.Header.Exact(column); position >= 0 {
			statement.MayUse, _ = e.sources(s.from, position)
		}
	}
	t.add(s, statement)
}

func (t *tracer) add(s *step, statement Statement) {
	if !s.isShown() {
		return
	}
	statement.Step = s.position
	var functions []Quotation
	for at := s.call.At; at.Source != nil; at = at.Source.Call {
		written := s.script.sources[at]
		if at == s.call.At {
			statement.Quotation = quote(written)
		} else {
			statement.Via = append(statement.Via, quote(written))
		}
		for _, argument := range written.Arguments {
			functions = quoteFunctions(functions, argument.Value, s.script.defined)
		}
	}
	statement.Via = append(statement.Via, functions...)
	t.Statements = append(t.Statements, statement)
}

func quote(s *syntax.Statement) Quotation {
	place := s.Span.Place()
	return Quotation{place.Script, place.Line, s.Span.Text()}
}

// quoteFunctions adds the defined functions that a value calls, directly or not, each once.
func quoteFunctions(list []Quotation, value *syntax.Node, sees definitions) []Quotation {
	if value == nil {
		return list
	}
	if d := sees[value.Text]; d != nil && value.Kind == syntax.Call && !slices.Contains(list, quote(d.Statement)) {
		list = quoteFunctions(append(list, quote(d.Statement)), d.Value, d.sees)
	}
	for _, argument := range value.Args {
		list = quoteFunctions(list, argument, sees)
	}
	return list
}
