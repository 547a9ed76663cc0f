// Package matching decides when two join keys are equal.
//
// A key is read into a form, in which the spellings that the rule looks past are gone, and a hash. Two rows match if
// their forms are the same bytes. The hash is wider: it is also the same for keys that differ only in letter case or
// number spelling. So the lookup that finds a row's partner finds its near misses too.
package matching

import (
	"bytes"
	"slices"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// Rule says which differences in spelling a join looks past.
type Rule string

// The rules.
const (
	Auto  Rule = "auto"  // spaces, Unicode form and date spelling
	Loose Rule = "loose" // also letter case and number spelling
	Exact Rule = "exact" // none
)

// Matcher reads the keys of both sides of one run of a join. The right side must be read before the left, unless
// the left has no key of which [DependsOnRight] is true.
type Matcher struct {
	rule Rule
	// composes makes Exact look past Unicode form.
	composes bool
	zone     *time.Location
	dates    []spellingsSeen // on the right, in each part of the key
}

// New returns a matcher for keys of so many parts.
func New(rule Rule, composes bool, zone *time.Location, parts int) *Matcher {
	return &Matcher{rule, composes, zone, make([]spellingsSeen, parts)}
}

// Left returns the keys that are in some columns of the left side.
func (m *Matcher) Left(b *engine.Batch, header engine.Header, columns []int) (Keys, error) {
	return m.read(b, header, columns, true)
}

// Right is [Matcher.Left] for the right side.
func (m *Matcher) Right(b *engine.Batch, header engine.Header, columns []int) (Keys, error) {
	return m.read(b, header, columns, false)
}

// RightMayHaveDayAndMonth is false if no key that [Matcher.Right] has read is like 01/05/2026 or 05.01.2026.
func (m *Matcher) RightMayHaveDayAndMonth() bool {
	for i := range m.dates {
		if m.dates[i].dayAndMonth.Load() {
			return true
		}
	}
	return m.rule == Exact
}

// Unsettled returns the error of the first key that [Matcher.Right] has read whose order of day and month is not known.
func (m *Matcher) Unsettled() error {
	for i := range m.dates {
		if err := m.dates[i].unsettled.Value(); err != nil {
			return err
		}
	}
	return nil
}

// Keys are the join keys of a batch's rows.
type Keys struct {
	// Forms are encoded like [engine.Batch.Encoded].
	Forms  []string
	Hashes []uint64
	// Empty marks the keys with an empty part; it is nil if there are none.
	Empty []bool
	// Respelled says that some form is not simply the row's key cells.
	Respelled bool
}

// IsEmpty reports whether a row's key has an empty part.
func (k *Keys) IsEmpty(row int) bool { return k.Empty != nil && k.Empty[row] }

// Keep cuts a batch and its keys down to these rows.
func (k *Keys) Keep(b *engine.Batch, rows []int32) {
	b.Keep(rows)
	k.Forms, k.Hashes = engine.Gather(b.Arena, k.Forms, rows), engine.Gather(b.Arena, k.Hashes, rows)
	if k.Empty != nil {
		k.Empty = engine.Gather(b.Arena, k.Empty, rows)
	}
}

// DropEmpty keeps the rows whose keys have no empty part.
func (k *Keys) DropEmpty(b *engine.Batch) { k.Keep(b, engine.Where(b.Arena, k.Empty, false)) }

// LooselyEqual compares the forms of two cells as [Loose] would.
// A number such as 1.234 counts in either of its readings.
func LooselyEqual(a, b string) bool {
	foldedA, _ := scalar.AppendFolded(nil, a)
	if foldedB, _ := scalar.AppendFolded(nil, b); bytes.Equal(foldedA, foldedB) {
		return true
	}
	readings := func(form string) (forms []string) {
		for _, mark := range []scalar.DecimalMark{scalar.Point, scalar.Comma} {
			if n, _ := numeral(form, mark); !n.IsEmpty() {
				forms = append(forms, n.String(), scalar.EightDigitDay(n).String())
			}
		}
		return append(forms, form)
	}
	others := readings(b)
	return slices.ContainsFunc(readings(a), func(form string) bool { return form != "" && slices.Contains(others, form) })
}
