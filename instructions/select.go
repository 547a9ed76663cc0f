package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var selectSpec = spec.Spec{
	Name:    "select",
	Summary: "Keeps the rows for which a condition holds.",
	Details: "An empty cell is neither less nor greater than anything, so `{Clicks} > 10` and `{Clicks} <= 10` " +
		"both drop its row. With `complement`, exactly the other rows stay.",
	Leading: 2,
	Example: spec.Example{
		Script: `select({Clicks} > 10 and {Device} != "tablet")`,
		Input:  "Device,Clicks\nphone,25\ntablet,40\ndesktop,3\n",
		Want:   "Device,Clicks\nphone,25\n",
	},
	New: func() spec.Options { return &selectOptions{} },
}

type selectOptions struct {
	Where      spec.Formula `option:"where,required" help:"The condition."`
	Complement bool         `option:"complement" help:"Keep the rows for which it does not hold."`
}

func (o *selectOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	where := c.Condition(in.Header, o.Where)
	return in.Map(in.Header, func(b *engine.Batch) error {
		holds, err := where.Holds(b)
		if err != nil {
			return err
		}
		b.Filter(holds, !o.Complement)
		return nil
	}).Reading(where.Columns()...).RowByRow()
}
