package join

import (
	"fmt"
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	queryplan "github.com/weft/weft/internal/plan"
)

// Bind joins the right sides in turn.
func (o *options) Bind(c *spec.Context, in *spec.Node) *spec.Node {
	choice := o.Choice(o.JoinAll)
	choice.MaxAge = o.MaxAge
	rights, known := c.Inputs(o.Streams, o.Subtables, choice)
	valid := o.expandPatterns(c, in.Header, rights, known) && o.validate(c)
	leftKeys, rightKeys := o.LeftKey, o.RightKey
	if len(o.Keys) > 0 {
		leftKeys, rightKeys = o.Keys, o.Keys
	}
	// Left columns stay in place, so their positions hold for every right side.
	left := bindSide(c, in.Header, leftKeys, o.LeftStart, o.LeftStop)
	if !valid || !known {
		return nil
	}
	if o.Concatenate {
		rights = []spec.Input{concatenate(c, rights, rightKeys)}
	}
	wanted, metrics := o.wantedColumns(c, rights), newMetrics(c, o.Prorata, in.Header)
	if o.LeftPrefix != "" {
		in = in.Renamed(o.prefixLeft(c, left))
	}
	for turn, right := range rights {
		left.header = in.Header
		p := &plan{
			options: o, zone: c.Scope.Zone, report: c.Report, left: left, rightName: right.Name,
			right:        bindSide(c, right.Node.Header, rightKeys, o.RightStart, o.RightStop),
			hasIndicator: turn > 0 && o.Indicator != "",
			// After the first right side, the left's keys have been checked, and may rightly have been repeated.
			checksLeftKeys: turn == 0 && o.Relation.leftIsUnique() && !o.How.byInterval(),
		}
		if c.Unmatched != nil && c.Unmatched.Join == turn {
			p.unmatched = c.Unmatched
		}
		if o.RightSelect.IsSet() {
			p.where = c.Condition(p.right.header, o.RightSelect)
		}
		p.bindColumns(wanted[turn], turn)
		shown := len(p.brought)
		p.bindSplits(c, metrics)
		p.bindIndicator(c)
		in = p.node(in, right.Node)
		if len(p.brought) > shown {
			weight := p.leftWidth() + shown
			in = in.Pick(slices.Delete(engine.Positions(len(in.Header)), weight, weight+1))
		}
	}
	metrics.checkAllFound(c, in.Header)
	return in
}

// expandPatterns replaces matching(...) in the lists of columns, and reports whether it could. A column on the right
// need not be on every right side.
func (o *options) expandPatterns(c *spec.Context, left engine.Header, rights []spec.Input, known bool) bool {
	isPattern := func(column spec.Column) bool { return column.Pattern }
	if !slices.ContainsFunc(slices.Concat(o.Keys, o.LeftKey, o.RightKey, o.Columns, o.Prorata), isPattern) {
		return true
	}
	var right engine.Header
	for i := 0; known && i < len(rights); i++ {
		right, _ = engine.MergeHeader(right, rights[i].Node.Header)
	}
	if o.Keys, o.LeftKey = c.Expand(left, o.Keys), c.Expand(left, o.LeftKey); known && len(rights) > 0 {
		o.RightKey, o.Columns = c.Expand(right, o.RightKey), c.Expand(right, o.Columns)
		o.Prorata = c.Expand(slices.Concat(left, o.splittable(right)), o.Prorata)
	}
	return known && !c.Failed()
}

// splittable returns the right columns that a pattern in prorata may stand for: those that are brought.
func (o *options) splittable(right engine.Header) engine.Header {
	return slices.DeleteFunc(slices.Clone(right), func(field engine.Field) bool {
		names := func(column spec.Column) bool {
			return column.ByIndex || engine.FoldName(column.Name) == engine.FoldName(field.Name)
		}
		return len(o.Columns) > 0 && !slices.ContainsFunc(o.Columns, names)
	})
}

// validate checks the options against each other.
func (o *options) validate(c *spec.Context) bool {
	valid := true
	require := func(holds bool, option any, message string) {
		if !holds {
			c.Errorf(c.At(option), "%s", message)
			valid = false
		}
	}
	require(len(o.Prefix) == 0 || len(o.RightPrefix) == 0, &o.Prefix, "prefix is short for right_prefix; give only one of them")
	prefixes := &o.RightPrefix
	if len(o.Prefix) > 0 {
		o.RightPrefix, prefixes = o.Prefix, &o.Prefix
	}
	sides := len(o.Streams) + len(o.Subtables)
	require(sides > 0, nil, `join needs a right side; add streams = ["name"] or subtables = ["name"]`)
	if o.Concatenate {
		sides = 1
	}
	require(len(o.RightPrefix) <= 1 || len(o.RightPrefix) == sides, prefixes,
		fmt.Sprintf("there are %d prefixes for %d right sides; give one, or one for each", len(o.RightPrefix), sides))

	if len(o.Keys) > 0 {
		require(len(o.LeftKey)+len(o.RightKey) == 0, &o.Keys, "give either keys, or left_key and right_key")
	} else {
		require(len(o.LeftKey) == len(o.RightKey), &o.LeftKey, "left_key and right_key must list equally many columns")
		require(len(o.LeftKey)+len(o.RightKey) > 0 || o.How.byInterval(), nil,
			`join needs the columns to match on; add keys = ["name"], or left_key and right_key`)
	}

	if o.How.byInterval() {
		require(o.LeftStart.IsSet() && o.RightStart.IsSet(), &o.How, "an interval join needs left_start and right_start")
	} else {
		const misplaced = `this option is for interval joins; write how = "interval" or "leftinterval", or remove it`
		for _, bound := range []*spec.Column{&o.LeftStart, &o.LeftStop, &o.RightStart, &o.RightStop} {
			require(!bound.IsSet(), bound, misplaced)
		}
		require(o.IncludeStop == nil, &o.IncludeStop, misplaced)
	}
	require(len(o.Prorata) > 0 || !o.ProrataBy.IsSet(), &o.ProrataBy, "prorata_by needs the columns to split; add prorata")
	require(o.MaxRows == nil || *o.MaxRows >= 0, &o.MaxRows, "max_rows cannot be negative")
	return valid
}

// concatenate stacks the right sides. Each must have the keys, or its rows would quietly match nothing.
func concatenate(c *spec.Context, sides []spec.Input, keys []spec.Column) spec.Input {
	streams := make([]*spec.Node, len(sides))
	for i, side := range sides {
		streams[i] = side.Node
	}
	all := queryplan.Stack(streams...)
	for _, key := range keys {
		column, ok := c.Find(all.Header, key)
		for i := 0; ok && i < len(sides); i++ {
			if _, err := sides[i].Node.Header.Find(all.Header[column].Name); err != nil {
				c.Errorf(key.At, "%s lacks the key %s; load it into a subtable and rename its key there",
					phrase.Quote(sides[i].Name), phrase.Quote(all.Header[column].Name))
			}
		}
	}
	return spec.Input{Name: sides[0].Name, Node: all}
}

// wantedColumns returns the columns to bring from each right side. A name need not be on all of them.
func (o *options) wantedColumns(c *spec.Context, sides []spec.Input) [][]int {
	wanted, all := make([][]int, len(sides)), engine.Header{}
	for _, side := range sides {
		all = append(all, side.Node.Header...)
	}
	// After an error, bringing everything spares later statements from errors that only follow from it.
	everything := len(o.Columns) == 0
	for _, column := range o.Columns {
		found := false
		for i, side := range sides {
			position, ok := findNamed(side.Node.Header, column)
			if column.ByIndex {
				position, ok = c.Column(side.Node.Header, column), true
			}
			if ok {
				wanted[i], found = append(wanted[i], position), true
			}
		}
		if !found {
			c.Column(all, column) // reports it, with near names
			everything = true
		}
	}
	for i := 0; everything && i < len(sides); i++ {
		wanted[i] = engine.Positions(len(sides[i].Node.Header))
	}
	return wanted
}

func bindSide(c *spec.Context, header engine.Header, keys []spec.Column, start, stop spec.Column) side {
	optional := func(column spec.Column) int {
		if !column.IsSet() {
			return absent
		}
		return c.Column(header, column)
	}
	return side{header: header, keys: c.Columns(header, keys), start: optional(start), stop: optional(stop)}
}

func (o *options) prefixLeft(c *spec.Context, left side) engine.Header {
	header := slices.Clone(left.header)
	for i := range header {
		if slices.Contains(left.keys, i) {
			continue
		}
		header[i].Name = o.LeftPrefix + header[i].Name
		if left.header.Pick(left.keys).Exact(header[i].Name) >= 0 {
			c.Errorf(c.At(&o.LeftPrefix), "the prefix gives a second column %q; choose another", header[i].Name)
		}
	}
	return header
}

// bindColumns names the right columns that the join brings.
func (p *plan) bindColumns(wanted []int, turn int) {
	p.header = slices.Clone(p.left.header[:p.leftWidth()])
	if p.How.onlyFilters() {
		return
	}
	for i, key := range p.left.keys {
		if p.How.keepsUnmatchedRight() && p.header[key].Type != p.right.header[p.right.keys[i]].Type {
			p.header[key].Type, p.header[key].Fixed = engine.Untyped, ""
		}
	}
	prefix := ""
	if len(p.RightPrefix) > 0 {
		prefix = p.RightPrefix[min(turn, len(p.RightPrefix)-1)]
	}
	// A right name is taken if it would find a left column, or is exactly that of an earlier right one.
	leftNames, rightNames := map[string]bool{}, map[string]bool{}
	for _, field := range p.header {
		leftNames[engine.FoldName(field.Name)] = true
	}
	taken := func(name string) bool { return leftNames[engine.FoldName(name)] || rightNames[name] }
	skipped := map[int]bool{}
	for _, key := range p.right.keys {
		skipped[key] = true
	}
	for _, column := range wanted {
		if skipped[column] {
			continue
		}
		field := p.right.header[column]
		field.Name = freeName(prefix+field.Name, p.rightName, taken)
		skipped[column], rightNames[field.Name] = true, true
		p.brought, p.header = append(p.brought, column), append(p.header, field)
	}
}

func freeName(name, stream string, taken func(string) bool) string {
	if !taken(name) {
		return name
	}
	free := stream + "_" + name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s_%s_%d", stream, name, n)
	}
	return free
}

func (p *plan) bindIndicator(c *spec.Context) {
	if p.Indicator == "" {
		return
	}
	if p.header.Exact(p.Indicator) >= 0 {
		c.Errorf(c.At(&p.Indicator), "there is already a column %q; give the indicator another name", p.Indicator)
	}
	p.header = append(p.header, engine.Field{Name: p.Indicator, Type: engine.TextType})
}
