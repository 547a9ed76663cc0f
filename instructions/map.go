package instructions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/instructions/internal/rules"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

var mapSpec = spec.Spec{
	Name:    "map",
	Summary: "Looks values up in a mapping.",
	Details: "The mapping is a stream with the columns `Match` and `Value`, and its first entry that matches wins. In " +
		"place of `Match` it may have the column's own name. For several columns it has each under its name, and " +
		"all must match: `map([\"Source\", \"Medium\"], \"channels\", wildcards = true, values = [\"Channel\", \"Paid\"])`.\n\n" +
		"An empty `Match` matches only an empty cell. Without such an entry, or the wildcard `*`, an empty cell stays " +
		"empty. The report counts the other cells that had no entry.\n\n" +
		"A pattern is tried only on cells that have its literal text, so thousands cost little more than a few. A " +
		"mapping is held in memory, outside the `--memory` budget, so use `join` for millions of entries.",
	Leading: 3,
	Example: spec.Example{
		Script:  `map("Source", "channels", to = "Channel", regex = true)`,
		Input:   "Source\nm.facebook.com\ngoogle\nnewsletter\n",
		Streams: map[string]string{"channels": "Match,Value\nfacebook|instagram,Social\n^(google|bing)$,Search\n"},
		Want:    "Source,Channel\nm.facebook.com,Social\ngoogle,Search\nnewsletter,\n",
	},
	New: func() spec.Options { return &mapOptions{Missing: "empty"} },
}

type mapOptions struct {
	Columns    []spec.Column `option:"column,required" help:"The column to look up, or several."`
	Mapping    string        `option:"mapping,required,stream" help:"The stream that holds the mapping."`
	To         string        `option:"to" help:"A new column for the value. Without this or values, the column is rewritten."`
	Values     []spec.Column `option:"values" help:"The mapping's columns to bring as new columns, in place of Value."`
	Regex      bool          `option:"regex" help:"Each Match is a regular expression, which may match anywhere in the cell."`
	Wildcards  bool          `option:"wildcards" help:"In a Match, * is any text and ? any one character. It must match the whole cell."`
	IgnoreCase bool          `option:"ignore_case" help:"Letter case does not count; nor, without regex, does Unicode form."`
	Missing    string        `option:"missing" choices:"empty|keep|fail" help:"What a cell with no entry gives."`
	spec.Extracts
}

func (o *mapOptions) rewrites() bool { return o.To == "" && len(o.Values) == 0 }

func (o *mapOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	columns := c.DistinctColumns(in.Header, o.Columns)
	names := in.Header.Pick(columns).Names()
	entries, values := o.bindEntries(c, names)
	if entries == nil && len(o.Values) > 0 {
		return nil
	}
	o.validate(c, len(columns), len(values))
	header := o.header(c, in.Header, columns, values)
	if entries == nil {
		return in.Renamed(header)
	}
	out := plan.New(header, func(inputs []engine.Rows) engine.Rows {
		return inputs[0].Pipe(header, func(run *engine.Run, visit engine.Visit) error {
			m, err := o.readMapping(run, inputs[1], len(columns))
			if err != nil {
				return err
			}
			job := &mapJob{mapping: m, columns: columns, names: names}
			if err := inputs[0].Map(header, job.apply).Each(run, visit); err != nil || job.missed == 0 {
				return err
			}
			c.Notef("cells with no entry in %s: %d, the first %s", phrase.Quote(o.Mapping), job.missed, job.firstMiss)
			return nil
		})
	}, in, entries).RowByRow()
	if o.rewrites() {
		return out.Rewriting(columns...)
	}
	return out.Reading(columns...)
}

// bindEntries returns the mapping's columns to match followed by its values, and the fields of the values.
func (o *mapOptions) bindEntries(c *spec.Context, names []string) (*plan.Node, engine.Header) {
	input, ok := c.Stream(c.At(&o.Mapping), o.Mapping, o.Choice(false))
	if !ok {
		return nil, nil
	}
	header, matched := input.Node.Header, names
	if len(names) == 0 || len(names) == 1 && (hasColumn(c, header, "Match") || !hasColumn(c, header, names[0])) {
		matched = []string{"Match"}
	}
	values := []string{"Value"}
	if len(o.Values) > 0 {
		values = header.Pick(c.DistinctColumns(header, o.Values)).Names()
	}
	entries := pickNamed(c, &o.Mapping, input.Node, slices.Concat(matched, values)...)
	if entries == nil || len(values) == 0 {
		return nil, nil
	}
	return entries, entries.Header[len(matched):]
}

func (o *mapOptions) validate(c *spec.Context, columns, values int) {
	switch {
	case o.Regex && o.Wildcards:
		c.Errorf(c.At(&o.Wildcards), "a Match is either a regular expression or has wildcards; remove one of the options")
	case columns > 1 && o.rewrites():
		c.Errorf(c.At(&o.Columns), `several columns cannot be rewritten; add to = "Name", or values`)
	case values > 1 && o.To != "":
		c.Errorf(c.At(&o.To), "to names one column, and values lists %d; remove to, and use rename afterwards", values)
	case o.Missing == "keep" && max(columns, values) > 1:
		c.Errorf(c.At(&o.Missing), `only one column can be kept as one value; give "empty" or "fail"`)
	}
}

func (o *mapOptions) header(c *spec.Context, h engine.Header, columns []int, values engine.Header) engine.Header {
	switch {
	case o.rewrites():
		return withType(h, engine.Untyped, columns...)
	case len(o.Values) == 0:
		return c.NewColumn(h, c.At(&o.To), engine.Field{Name: o.To})
	}
	for _, field := range values {
		if field.Name = cmp.Or(o.To, field.Name); o.Missing == "keep" {
			field = engine.Field{Name: field.Name}
		}
		h = c.NewColumn(h, c.At(&o.Values), field)
	}
	return h
}

type mapJob struct {
	*mapping
	columns []int
	names   []string

	turn      engine.Turn // guards what follows
	missed    int
	firstMiss string // quoted
}

func (j *mapJob) apply(b *engine.Batch) error {
	keys := b.Encoded(j.columns...)
	entries, missed := j.find(b, j.columns, keys), engine.MakeDirty[int](b.Arena, b.Len)[:0]
	for row, entry := range entries {
		if entry == rules.None && keys[row] != j.blank {
			missed = append(missed, row)
		}
	}
	if len(missed) > 0 {
		if err := j.miss(b, missed, phrase.QuoteAll(engine.DecodeLine(keys[missed[0]]), "with")); err != nil {
			return err
		}
	}
	for _, values := range j.values {
		if column := j.column(b, entries, values); j.rewrites() {
			b.Columns[j.columns[0]] = column
		} else {
			b.Add(column)
		}
	}
	return nil
}

// column returns the value of each row's entry.
func (j *mapJob) column(b *engine.Batch, entries []int32, values []engine.Cell) engine.Column {
	var kept []string
	if j.Missing == "keep" {
		kept = b.Texts(j.columns[0])
	}
	cells := engine.Make[engine.Cell](b.Arena, b.Len)
	for row, entry := range entries {
		if entry != rules.None {
			cells[row] = values[entry]
		} else if kept != nil {
			cells[row] = engine.Cell{Text: kept[row], Notation: b.Columns[j.columns[0]].Notation(row)}
		}
	}
	return b.CellColumn(cells)
}

// miss deals with the rows of a batch that have no entry, given the quoted cells of the first.
func (j *mapJob) miss(b *engine.Batch, rows []int, first string) error {
	if j.Missing == "fail" {
		return b.CellError(rows[0], j.columns[0], j.names[0], fmt.Errorf(
			`%s has no entry in %s; add one, or set missing = "keep" or "empty"`, first, phrase.Quote(j.Mapping)))
	}
	return j.turn.Do(b, func() error {
		j.missed, j.firstMiss = j.missed+len(rows), cmp.Or(j.firstMiss, first)
		return nil
	})
}
