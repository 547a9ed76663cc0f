// Package sql is the sql instruction: one read-only query on embedded DuckDB.
//
// The columns that the query names are buffered once, and while that happens their cells decide their SQL types.
// DuckDB then reads the buffers through a table function, for which all cores convert the cells. The result goes into
// another buffer, and the database is gone before the next step starts.
//
// This is the only package that uses cgo. Without cgo it holds just the declaration and an error.
package sql

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/subtable"
)

// Importing the package is what adds the instruction, so that only the programs that want DuckDB link it.
func init() { instructions.Register(&Spec) }

// Spec declares the instruction.
var Spec = spec.Spec{
	Name:    "sql",
	Summary: "Runs one read-only SQL query.",
	Details: "The input is the table `main`, each stream and subtable is a table of its own name, and `$name` is a " +
		"parameter. The dialect is DuckDB's. The query reaches no file, network, extension, setting or clock. " +
		"[SQL](sql.md) says how columns get their types.",
	Leading: 3,
	Example: spec.Example{
		Script: "sql(`SELECT Campaign, Spend, Budget - sum(Spend) OVER (PARTITION BY Campaign ORDER BY Date) AS Remaining\n" +
			"     FROM main JOIN budgets USING (Campaign) ORDER BY Date`, streams = [\"budgets\"])",
		Input:   "Date,Campaign,Spend\n2026-01-05,Brand,10.10\n2026-01-06,Brand,20.20\n",
		Streams: map[string]string{"budgets": "Campaign,Budget\nBrand,100\n"},
		Want:    "Campaign,Spend,Remaining\nBrand,10.1,89.9\nBrand,20.2,69.7\n",
	},
	New: func() spec.Options { return &options{} },
}

type options struct {
	Query     string   `option:"query,required" help:"One SELECT statement."`
	Streams   []string `option:"streams,stream" help:"The streams that the query reads."`
	Subtables []string `option:"subtables" help:"The subtables that the query reads."`
	All       bool     `option:"all" help:"Use every extract, not only the latest."`
	spec.Extracts
}

func (o *options) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	others, known := c.Inputs(o.Streams, o.Subtables, o.Choice(o.All))
	inputs := []spec.Input{{Name: subtable.Main, Node: in}}
	for _, input := range others {
		if slices.ContainsFunc(inputs, func(taken spec.Input) bool { return strings.EqualFold(taken.Name, input.Name) }) {
			c.Errorf(c.At(nil), "the query would have two tables named %s; list it once, or load one into a subtable of "+
				"another name", phrase.Quote(input.Name))
		}
		inputs = append(inputs, input)
	}
	o.vet(c, func(name string) bool { return !known || hasColumn(inputs, name) })
	if !known || c.Failed() {
		return nil
	}
	nodes, tables := make([]*plan.Node, len(inputs)), make([]namedRows, len(inputs))
	isRead := mayRead(o.Query, inputs)
	for i, input := range inputs {
		header := input.Node.Header
		// Without any column there would be no rows to count.
		read := slices.DeleteFunc(engine.Positions(len(header)), func(c int) bool { return c > 0 && !isRead(header[c].Name) })
		nodes[i], tables[i] = input.Node.Pick(read), namedRows{Name: input.Name, All: header}
	}
	return plan.Later(func(run *engine.Run, rows []engine.Rows) (engine.Rows, error) {
		for i := range tables {
			tables[i].Rows = rows[i]
		}
		result, err := execute(run, o.Query, tables, c.Scope)
		if _, ok := errors.AsType[wrongName](err); ok {
			c.Errorf(c.At(&o.Query), "%v", err)
		}
		return result, err
	}, nodes...)
}

// Check finds what is wrong with the query whatever the columns are.
func (o *options) Check(c *spec.Context) { o.vet(c, func(string) bool { return true }) }

func (o *options) vet(c *spec.Context, isColumn func(name string) bool) {
	if err := vet(o.Query, c.Scope.Params, isColumn); err != nil {
		c.Errorf(c.At(&o.Query), "%v", err)
	}
}

// namedRows is a table that a query can read.
type namedRows struct {
	Name string
	// All has every column, and Rows only those that the query may read.
	All  engine.Header
	Rows engine.Rows
}

// wrongName is the error of a query that names a table, column or function that there is not: an error in the script.
type wrongName struct{ error }

func hasColumn(inputs []spec.Input, name string) bool {
	return slices.ContainsFunc(inputs, func(in spec.Input) bool {
		return slices.ContainsFunc(in.Node.Header, func(f engine.Field) bool { return strings.EqualFold(f.Name, name) })
	})
}
