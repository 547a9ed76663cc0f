package instructions

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var mapSpec = spec.Spec{
	Name:    "map",
	Summary: "Looks values up in a mapping.",
	Details: "The mapping is a stream with the columns `Match` and `Value`, and its first entry that matches wins. " +
		"An empty `Match` matches only an empty cell; without such an entry, an empty cell stays empty. The report " +
		"counts the cells that had no entry. A mapping is held in memory, outside the `--memory` budget, so use `join` " +
		"for millions of entries.",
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
	Column     spec.Column `option:"column,required" help:"The column to look up."`
	Mapping    string      `option:"mapping,required,stream" help:"The stream that holds the mapping."`
	To         string      `option:"to" help:"A new column for the values. The default is to rewrite the column."`
	Regex      bool        `option:"regex" help:"Each Match is a regular expression, which may match anywhere in the cell."`
	IgnoreCase bool        `option:"ignore_case" help:"Letter case does not count; nor, without regex, does Unicode form."`
	Missing    string      `option:"missing" choices:"empty|keep|fail" help:"What a cell with no entry gives."`
	spec.Extracts
}

func (o *mapOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	column := c.Column(in.Header, o.Column)
	header := withType(in.Header, engine.Untyped, column)
	if o.To != "" {
		header = c.NewColumn(in.Header, c.At(&o.To), engine.Field{Name: o.To})
	}
	entries := lookupStream(c, &o.Mapping, o.Choice(false), "Match", "Value")
	if entries == nil {
		return in.Renamed(header)
	}
	out := plan.New(header, func(inputs []engine.Rows) engine.Rows {
		return inputs[0].Pipe(header, func(run *engine.Run, visit engine.Visit) error {
			m, err := readMapping(run, inputs[1], o.Regex, o.IgnoreCase)
			if err != nil {
				return err
			}
			job := &mapJob{mapOptions: o, mapping: m, column: column, name: in.Header[column].Name}
			if err := inputs[0].Map(header, job.apply).Each(run, visit); err != nil || job.missed == 0 {
				return err
			}
			c.Notef("cells with no entry in %s: %d, the first %s", phrase.Quote(o.Mapping), job.missed, job.firstMiss)
			return nil
		})
	}, in, entries).RowByRow()
	if o.To == "" {
		return out.Rewriting(column)
	}
	return out.Reading(column)
}

type mapJob struct {
	*mapOptions
	mapping *mapping
	column  int
	name    string

	turn      engine.Turn // guards what follows
	missed    int
	firstMiss string // quoted
}

func (j *mapJob) apply(b *engine.Batch) error {
	from, texts := b.Columns[j.column], b.Texts(j.column)
	values, missed := engine.Make[cell](b.Arena, b.Len), engine.Make[int](b.Arena, b.Len)[:0]
	notation := scalar.PlainNotation // an empty cell takes that of the one before, so that most columns have just one
	for row, entry := range j.mapping.find(b.Arena, texts) {
		switch {
		case entry != nil:
			values[row] = *entry
		case texts[row] == "":
			values[row].notation = notation
		case j.Missing == "keep":
			values[row], missed = cell{texts[row], from.Notation(row)}, append(missed, row)
		default:
			values[row].notation, missed = notation, append(missed, row)
		}
		notation = values[row].notation
	}
	if len(missed) > 0 {
		if err := j.miss(b, missed, phrase.Quote(texts[missed[0]])); err != nil {
			return err
		}
	}
	if j.To == "" {
		b.Columns[j.column] = cellColumn(b, values)
	} else {
		b.Add(cellColumn(b, values))
	}
	return nil
}

// miss deals with the rows of a batch that have no entry, given the quoted cell of the first.
func (j *mapJob) miss(b *engine.Batch, rows []int, first string) error {
	if j.Missing == "fail" {
		return b.CellError(rows[0], j.column, j.name, fmt.Errorf(
			`%s has no entry in %s; add one, or set missing = "keep" or "empty"`, first, phrase.Quote(j.Mapping)))
	}
	return j.turn.Do(b, func() error {
		j.missed, j.firstMiss = j.missed+len(rows), cmp.Or(j.firstMiss, first)
		return nil
	})
}
