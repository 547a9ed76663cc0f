package join

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/matching"
	"github.com/weft/weft/internal/phrase"
)

// checkNearMiss stops the run if a left row that has no partner would have one under match = "loose".
func (m *matches) checkNearMiss(row int) error {
	for _, head := range m.right.index.others(m.keys.Hashes[row], m.keys.Forms[row]) {
		left, right := m.x.keyParts(m.keys.Forms[row]), m.x.keyParts(head.form())
		if !slices.EqualFunc(left, right, matching.LooselyEqual) {
			continue
		}
		if m.spans != nil && len(m.right.intervals.of(head.glance()).Overlapping(nil, &m.spans[row], true)) == 0 {
			continue
		}
		return m.b.RowError(row, fmt.Errorf(
			"the key %s has no match, but %s has %s, which differs only in letter case or number spelling; "+
				`write match = "loose" if they are the same thing, or match = "exact" if they are not`,
			phrase.QuoteKey(left), m.right.placeOf(m.b.Arena, head), phrase.QuoteKey(right)))
	}
	return nil
}

// keyParts splits a key's form into the forms of its cells.
func (p *plan) keyParts(form string) []string {
	if len(p.left.keys) == 0 {
		return nil
	}
	return engine.DecodeLine(form)
}
