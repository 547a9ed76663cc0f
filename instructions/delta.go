package instructions

import (
	"fmt"
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var deltaSpec = spec.Spec{
	Name:    "delta",
	Summary: "Keeps the rows that are new since the stream's earlier extracts.",
	Details: "Without `field`, a row stays if no earlier extract has its key. With `field`, it stays if its value is " +
		"past the highest in the earlier extracts, in the order of `sort`: the highest of its key, or without `keys` " +
		"of all rows. Where they have no value to compare with, every row stays.\n\n" +
		"Earlier extracts are read as they were stored, so put `delta` after the steps that rename or rewrite the " +
		"columns it compares. A column that an earlier extract lacks counts as empty there. In a stream with a history, " +
		"they are the history so far. " + keysAsTyped,
	Leading: 2,
	Example: spec.Example{
		Script:  `delta("Order ID")`,
		Earlier: "Order ID,Revenue\n1001,20.00\n1002,35.50\n",
		Input:   "Order ID,Revenue\n1002,35.50\n1003,12.00\n",
		Want:    "Order ID,Revenue\n1003,12.00\n",
	},
	New: func() spec.Options { return &deltaOptions{} },
}

type deltaOptions struct {
	Keys  []spec.Column `option:"keys" help:"What identifies a row. Without field, the default is the whole row."`
	Field spec.Column   `option:"field" help:"A column that rises, such as a date or a serial number."`
}

// Check finds out, also without columns, whether the stream allows it.
func (o *deltaOptions) Check(c *spec.Context) { c.Earlier() }

// Bind puts the earlier rows before the current ones, with a last column that marks them, and groups them all by key.
func (o *deltaOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	step, compared := o.step(c, in.Header)
	extracts, ok := c.Earlier()
	if !ok || c.Failed() {
		return in
	}
	if len(extracts) == 0 {
		c.Notef("there is no earlier extract, so every row is new")
		// It mixes rows once there is one, so it must not pass for a step that keeps them apart.
		return in.Apply(in.Header, func(rows engine.Rows) engine.Rows { return rows }).Reading().Holding(plan.Nothing)
	}
	o.checkColumns(c, in.Header.Pick(compared), plan.Stack(extracts...).Header)
	// An empty table goes first, so that the earlier rows get the columns of the current ones.
	earlier := plan.Stack(slices.Insert(extracts, 0, plan.Source(engine.Empty(in.Header)))...).Pick(engine.Positions(len(in.Header)))
	return plan.New(in.Header, func(inputs []engine.Rows) engine.Rows {
		marked := inputs[1].BlankExcept(append(slices.Clone(compared), len(in.Header)))
		return groupby.Apply(engine.Concat(marked.Header, marked, inputs[0]), step)
	}, withConstant(in, engine.Field{}, ""), withConstant(earlier, engine.Field{}, "earlier")).
		Reading(compared...).ReadingFrom(1, compared...).Holding(plan.Groups)
}

// step returns what is done with the marked rows, and the columns that it reads.
func (o *deltaOptions) step(c *spec.Context, h engine.Header) (step groupby.Step, compared []int) {
	d := &delta{header: h}
	if !o.Field.IsSet() {
		keys := columnsOrAll(c, h, o.Keys)
		return groupby.Step{Keys: keys, Header: h, GroupBytes: 1, Run: d.keepNewKeys}, keys
	}
	d.field = c.Column(h, o.Field)
	d.order = orderby.Order{Header: h, Columns: []int{d.field}, Zone: c.Scope.Zone}
	keys := c.DistinctColumns(h, o.Keys)
	step = groupby.Step{Keys: keys, Header: h, GroupBytes: 24, Run: d.keepHigherValues, Check: d.check}
	return step, slices.Concat([]int{d.field}, keys)
}

// checkColumns keeps a renamed column from making every row look new without a word.
func (o *deltaOptions) checkColumns(c *spec.Context, compared, earlier engine.Header) {
	for _, field := range compared {
		if _, err := earlier.Find(field.Name); err == nil {
			continue
		}
		lack := "no earlier extract has a column " + phrase.Quote(field.Name)
		if len(o.Keys) > 0 || o.Field.IsSet() {
			c.Errorf(c.At(nil), "%s; put delta after any step that renames it, or compare other columns", lack)
		} else {
			c.Notef("%s, so every row that fills it counts as new", lack)
		}
	}
}

type delta struct {
	header engine.Header
	field  int
	order  orderby.Order // of the field
}

// takeMarks removes the last column and returns it.
func (d *delta) takeMarks(b *engine.Batch) []string {
	marks := b.Texts(len(d.header))
	b.Columns = b.Columns[:len(d.header)]
	return marks
}

func (d *delta) keepNewKeys(g *groupby.Groups) error {
	var known groupby.PerGroup[bool]
	return g.Map(func(rows *groupby.Rows) error {
		marks, keep := d.takeMarks(rows.Batch), engine.Make[bool](rows.Arena, rows.Len)
		err := known.Update(rows, func(known []*bool) error {
			for row, isKnown := range known {
				*isKnown = *isKnown || marks[row] != ""
				keep[row] = !*isKnown
			}
			return nil
		})
		rows.Filter(keep)
		return err
	})
}

func (d *delta) check(b *engine.Batch) error {
	_, err := d.order.Keys(b)
	return err
}

func (d *delta) keepHigherValues(g *groupby.Groups) error {
	var highest groupby.PerGroup[[]byte]
	return g.Map(func(rows *groupby.Rows) error {
		ranks, err := d.order.Keys(rows.Batch)
		if err != nil {
			return err
		}
		marks, keep := d.takeMarks(rows.Batch), engine.Make[bool](rows.Arena, rows.Len)
		err = highest.Update(rows, func(tops []*[]byte) error {
			for row, top := range tops {
				rank, unset := ranks[row], *top == nil
				filled := rank[0] != scalar.EmptyKey
				if filled && !unset && orderby.KeyType(rank) != orderby.KeyType(string(*top)) {
					return d.mixError(rows.Batch, row, rank, string(*top))
				}
				higher := filled && rank > string(*top)
				if marks[row] == "" {
					keep[row] = higher || unset
				} else if higher {
					g.Charge(int64(len(rank) - len(*top)))
					*top = append((*top)[:0], rank...)
				}
			}
			return nil
		})
		rows.Filter(keep)
		return err
	})
}

// mixError stops the run, since one stray text among dates would be the highest value for ever.
func (d *delta) mixError(b *engine.Batch, row int, rank, top string) error {
	return b.CellError(row, d.field, d.header[d.field].Name, fmt.Errorf(
		"%s is read as %s and an earlier value as %s, so neither is past the other; make the column all dates or "+
			"all numbers, with convertdates or convertnumbers",
		phrase.Quote(b.Texts(d.field)[row]), orderby.KeyType(rank), orderby.KeyType(top)))
}
