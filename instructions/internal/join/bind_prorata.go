package join

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
)

// metrics tracks the prorata columns from one right side to the next.
type metrics struct {
	// placed are those in the result so far, all on the left of the next join.
	placed []int
	// missing are those that no side has had yet.
	missing []spec.Column
	// left has the left's columns under their own names.
	left engine.Header
}

func newMetrics(c *spec.Context, columns []spec.Column, left engine.Header) *metrics {
	m := &metrics{left: left, missing: slices.Clone(columns)}
	for i, column := range columns {
		// A position is one of the left's.
		if column.ByIndex {
			m.missing[i] = spec.Column{Name: left[c.Column(left, column)].Name, At: column.At}
		}
	}
	m.place(left, 0, &m.placed)
	return m
}

// findNamed looks a column up without reporting a failure.
func findNamed(header engine.Header, column spec.Column) (int, bool) {
	i, err := header.Find(column.Name)
	return i, err == nil && !column.ByIndex
}

// place moves the missing columns that header has to found.
func (m *metrics) place(header engine.Header, offset int, found *[]int) {
	m.missing = slices.DeleteFunc(m.missing, func(column spec.Column) bool {
		i, ok := findNamed(header, column)
		if ok && !slices.Contains(*found, offset+i) {
			*found = append(*found, offset+i)
		}
		return ok
	})
}

func (m *metrics) checkAllFound(c *spec.Context, result engine.Header) {
	// Looking them up reports them, with near names.
	c.Columns(result, m.missing)
}

// bindSplits finds the prorata columns, by their own names or by those that they have in the result.
func (p *plan) bindSplits(c *spec.Context, m *metrics) {
	width := p.leftWidth()
	m.place(p.header[:width], 0, &m.placed)
	p.leftSplit, p.rightSplit = split{columns: slices.Clone(m.placed), weight: absent}, split{weight: absent}
	m.place(p.header[width:], width, &p.rightSplit.columns)
	m.place(p.right.header.Pick(p.brought), width, &p.rightSplit.columns)
	m.placed = append(m.placed, p.rightSplit.columns...)
	p.leftSplit.places, p.rightSplit.places = make([]int, len(p.leftSplit.columns)), make([]int, len(p.rightSplit.columns))
	for _, column := range p.leftSplit.columns {
		if slices.Contains(p.left.keys, column) {
			c.Errorf(c.At(&p.Prorata), "%q is a key, which cannot be split; remove it from prorata", p.header[column].Name)
		}
	}
	if !p.ProrataBy.IsSet() || p.How.onlyFilters() {
		return
	}
	if p.rightSplit.isSet() {
		var ok bool
		if p.rightSplit.weight, ok = findNamed(m.left, p.ProrataBy); !ok {
			p.rightSplit.weight = c.Column(p.header[:width], p.ProrataBy)
		}
	}
	if p.leftSplit.isSet() {
		p.leftSplit.weight = width + p.bringWeight(c)
	}
}

// bringWeight returns the place of prorata_by among the brought columns, adding it if need be.
func (p *plan) bringWeight(c *spec.Context) int {
	if _, ok := findNamed(p.right.header, p.ProrataBy); !ok {
		if i, ok := findNamed(p.header[p.leftWidth():], p.ProrataBy); ok {
			return i
		}
	}
	column := c.Column(p.right.header, p.ProrataBy)
	if i := slices.Index(p.brought, column); i >= 0 {
		return i
	}
	p.brought, p.header = append(p.brought, column), append(p.header, p.right.header[column])
	return len(p.brought) - 1
}
