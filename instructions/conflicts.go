package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/plan"
)

var conflictsSpec = spec.Spec{
	Name:    "conflicts",
	Summary: "Keeps the rows that share a key and differ elsewhere.",
	Details: "If any two rows of a key differ, all rows of that key stay, in their order. Rows that are only repeated " +
		"are no conflict. " + keysAsTyped,
	Leading: 1,
	Example: spec.Example{
		Script: `conflicts("Campaign ID")`,
		Input:  "Campaign ID,Name\n1,Brand\n2,Video\n1,Brand DE\n2,Video\n",
		Want:   "Campaign ID,Name\n1,Brand\n1,Brand DE\n",
	},
	New: func() spec.Options { return &conflictsOptions{} },
}

type conflictsOptions struct {
	Keys []spec.Column `option:"keys,required" help:"The columns that should decide all the others."`
}

func (o *conflictsOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	keys := c.DistinctColumns(in.Header, o.Keys)
	others := columnsExcept(in.Header, keys)
	return grouped(in, groupby.Step{Keys: keys, Header: in.Header, GroupBytes: 1, Run: func(g *groupby.Groups) error {
		f := &conflictFinder{groups: g, others: others}
		return g.Twice(f.compare, func(rows *groupby.Rows) error {
			rows.KeepIf(func(row int) bool { return f.differs.At(int(rows.Groups[row])) })
			return nil
		})
	}}).ByGroup(keys...).Reading(others...).Holding(plan.AllRows)
}

// conflictFinder compares each row with the first of its group.
type conflictFinder struct {
	groups  *groupby.Groups
	others  []int
	differs groupby.PerGroup[bool]
	firsts  mem.Strings
}

func (f *conflictFinder) compare(rows *groupby.Rows) error {
	rests := rows.Encoded(f.others...)
	return f.differs.Update(rows, func(differs []*bool) error {
		before := f.firsts.Bytes()
		for row, group := range rows.Groups {
			if int(group) == f.firsts.Len() {
				f.firsts.Append(rests[row])
			} else if !*differs[row] {
				*differs[row] = rests[row] != f.firsts.At(int(group))
			}
		}
		f.groups.Charge(f.firsts.Bytes() - before)
		return nil
	})
}
