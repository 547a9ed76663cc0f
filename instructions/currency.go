package instructions

import (
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

const oneDay = 24 * time.Hour

var currencySpec = spec.Spec{
	Name:    "currency",
	Summary: "Converts money at the latest rate on or before each row's date.",
	Details: "`rates` is a stream with the columns `Date`, `Currency` and `Rate`: how much of that currency one unit of " +
		"a base currency buys. The base needs a row with the rate 1, or the option `base`. An amount without a rate, " +
		"or with one older than `max_age`, stops the run. For rates that come a day to a file, set `all`. " +
		"Results keep 12 decimal places, so round them last. A column that names the currency is not " +
		"changed. The rates are held in memory, outside the `--memory` budget; join a table of millions by interval instead.",
	Leading: 5,
	Example: spec.Example{
		Script:  `currency(["Spend"], source = {Currency}, target = "EUR", date = {Date}, rates = "fx", base = "EUR")`,
		Input:   "Date,Currency,Spend\n2026-01-04,USD,25.00\n2026-01-05,USD,25.00\n2026-01-05,EUR,8.50\n",
		Streams: map[string]string{"fx": "Date,Currency,Rate\n2026-01-02,USD,1.25\n2026-01-05,USD,1.28\n"},
		Want:    "Date,Currency,Spend\n2026-01-04,USD,20\n2026-01-05,USD,19.53125\n2026-01-05,EUR,8.5\n",
	},
	New: func() spec.Options { return &currencyOptions{MaxAge: 35 * oneDay} },
}

type currencyOptions struct {
	Columns []spec.Column `option:"columns,required" help:"The amounts to rewrite."`
	Source  spec.Formula  `option:"source,required" help:"Their currency: a code such as \"USD\", a column, or a formula."`
	Target  spec.Formula  `option:"target,required" help:"The currency to convert to, given likewise."`
	Date    spec.Formula  `option:"date,required" help:"The day of each row: a column, or a formula such as meta.date."`
	Rates   string        `option:"rates,required,stream" help:"The stream that holds the rates."`
	Base    string        `option:"base" help:"The currency whose rate is always 1."`
	MaxAge  time.Duration `option:"max_age" help:"Stop if a row's latest rate is more than this much older than its day. The default is 35 days."`
	All     bool          `option:"all" help:"Use every extract of the rates, not only the latest. Where they overlap, the newest wins."`
	spec.Extracts
}

func (o *currencyOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	date := columnOrValue(c, in.Header, o.Date, scalar.IsDate)
	job := currencyJob{
		header:  in.Header,
		amounts: c.DistinctColumns(in.Header, o.Columns),
		source:  c.Value(in.Header, columnOrValue(c, in.Header, o.Source, isCurrencyCode)),
		target:  c.Value(in.Header, columnOrValue(c, in.Header, o.Target, isCurrencyCode)),
		date:    c.Value(in.Header, date),
	}
	job.dateName, _ = date.Expression.ColumnName()
	stream, _ := c.Stream(c.At(&o.Rates), o.Rates, o.Choice(o.All))
	rates := pickNamed(c, &o.Rates, stream.Node, "Date", "Currency", "Rate")
	header := withType(in.Header, engine.NumberType, job.amounts...)
	if rates == nil {
		return in.Renamed(header)
	}
	return plan.New(header, func(inputs []engine.Rows) engine.Rows {
		return inputs[0].Pipe(header, func(run *engine.Run, visit engine.Visit) (err error) {
			if job.rates, err = readRates(run, inputs[1], o.Rates, currencyCode(o.Base)); err != nil {
				return err
			}
			job.rates.maxDays = int64(o.MaxAge / oneDay)
			return inputs[0].Map(header, job.convert).Each(run, visit)
		})
	}, in, rates).Reading(slices.Concat(job.source.Columns(), job.target.Columns(), job.date.Columns())...).
		Rewriting(job.amounts...).RowByRow()
}

// columnOrValue returns the formula, or the column that its constant text names, unless that looks like a value.
func columnOrValue(c *spec.Context, h engine.Header, f spec.Formula, isValue func(string) bool) spec.Formula {
	constant, _ := expression.Constant(f.Expression, c.Scope)
	if cell, ok := constant.(expression.Cell); ok {
		constant = string(cell)
	}
	if text, ok := constant.(string); ok && !isValue(text) && (hasColumn(c, h, text) || !isValue(strings.ToUpper(text))) {
		f.Expression = &syntax.Node{Kind: syntax.Column, Text: text, At: f.At}
	}
	return f
}

func isCurrencyCode(text string) bool {
	return len(text) == len("USD") && !strings.ContainsFunc(text, func(r rune) bool { return r < 'A' || r > 'Z' })
}

type currencyJob struct {
	header               engine.Header
	amounts              []int
	source, target, date *expression.Program
	dateName             string // for errors
	rates                *rateTable
}

func (j *currencyJob) convert(b *engine.Batch) error {
	exchanges, err := j.exchanges(b)
	if err != nil {
		return err
	}
	for _, column := range j.amounts {
		name := j.header[column].Name
		amounts, err := b.Numbers(column, name)
		if err != nil {
			return err
		}
		for row, amount := range amounts {
			if amounts[row], err = j.rates.convert(amount, &exchanges[row]); err != nil {
				return b.CellError(row, column, name, err)
			}
		}
		b.Columns[column] = b.NumberColumn(amounts)
	}
	return nil
}

func (j *currencyJob) exchanges(b *engine.Batch) ([]exchange, error) {
	values := b.Slice(0, b.Len)
	values.Columns = nil
	for _, value := range [...]*expression.Program{j.source, j.target, j.date} {
		column, err := value.Column(b)
		if err != nil {
			return nil, err
		}
		values.Add(column)
	}
	days, err := values.Dates(2, j.dateName)
	if err != nil {
		return nil, err
	}
	sources, targets := values.Texts(0), values.Texts(1)
	exchanges := engine.Make[exchange](b.Arena, b.Len)
	var from, to *currencyRates
	for row, day := range days {
		from, to = j.rates.find(sources[row], from), j.rates.find(targets[row], to)
		exchanges[row] = exchange{from, to, day}
	}
	return exchanges, nil
}
