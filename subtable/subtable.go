// Package subtable keeps the names of a script's tables: the extract and its subtables.
//
// A name refers to a new table each time that a statement replaces it. All of them are remembered, because a statement
// that has to wait for the columns of a pivot is bound after those that follow it, and must see the tables of its own
// place in the script.
package subtable

import (
	"maps"
	"math"
	"slices"

	"github.com/weft/weft/internal/plan"
)

// Main is the name of the extract.
const Main = "main"

// Table is what a name refers to for some statements.
type Table struct {
	// Node is nil while the table's columns are not known.
	Node *plan.Node

	first, last int // the statements that see it
}

// Set is the tables of one run. The zero value has none.
type Set struct {
	// Statement is the number of the statement that is being bound.
	Statement int

	named map[string][]*Table // oldest first
}

// Put gives a name to a new table, for the statements that follow.
func (s *Set) Put(name string) *Table {
	if s.named == nil {
		s.named = map[string][]*Table{}
	}
	s.drop(name)
	t := &Table{first: s.Statement + 1, last: math.MaxInt}
	s.named[name] = append(s.named[name], t)
	return t
}

// EndScript hides the subtables from the statements that follow.
func (s *Set) EndScript() {
	for _, name := range s.Names() {
		s.drop(name)
	}
}

func (s *Set) drop(name string) {
	if all := s.named[name]; len(all) > 0 {
		newest := all[len(all)-1]
		newest.last = min(newest.last, s.Statement)
	}
}

// Find returns the table of a name, or nil.
func (s *Set) Find(name string) *Table {
	for _, t := range slices.Backward(s.named[name]) {
		if t.first <= s.Statement && s.Statement <= t.last {
			return t
		}
	}
	return nil
}

// Names returns the names of the subtables, sorted.
func (s *Set) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.named)), func(name string) bool {
		return name == Main || s.Find(name) == nil
	})
}

// SeenFrom returns the known tables that a statement, or one after it, can read.
func (s *Set) SeenFrom(statement int) (nodes []*plan.Node) {
	for _, all := range s.named {
		for _, t := range all {
			if t.Node != nil && statement <= t.last {
				nodes = append(nodes, t.Node)
			}
		}
	}
	return nodes
}
