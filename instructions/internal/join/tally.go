package join

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

const (
	maxSamples     = 5
	maxSampleRunes = 100
)

// tally counts for the report. Each worker has counts of its own.
type tally struct {
	total   spec.JoinReport
	workers []*counts
}

type counts struct {
	spec.JoinReport
	leftSamples, rightSamples []sample
}

// sample is an unmatched key.
type sample struct {
	form     string
	sequence uint64
}

func newTally(run *engine.Run) *tally {
	t := new(tally)
	for range run.Workers {
		t.workers = append(t.workers, new(counts))
	}
	return t
}

func (t *tally) of(b *engine.Batch) *counts { return t.workers[b.Worker()] }

func addSample(samples []sample, b *engine.Batch, form string) []sample {
	if len(samples) == maxSamples || slices.ContainsFunc(samples, func(s sample) bool { return s.form == form }) {
		return samples
	}
	return append(samples, sample{strings.Clone(form), b.Sequence()})
}

func (t *tally) sum() spec.JoinReport {
	sum := t.total
	addSide := func(to *spec.JoinSide, from spec.JoinSide) {
		to.Rows, to.Matched, to.EmptyKeys = to.Rows+from.Rows, to.Matched+from.Matched, to.EmptyKeys+from.EmptyKeys
	}
	for _, c := range t.workers {
		addSide(&sum.Left, c.Left)
		addSide(&sum.Right, c.Right)
		sum.RowsOut += c.RowsOut
		sum.LeftRepeated += c.LeftRepeated
		sum.RightDeselected += c.RightDeselected
	}
	return sum
}

func (t *tally) report(p *plan, n narrowing) spec.JoinReport {
	r := t.sum()
	r.How, r.With, r.Strategy, r.Why = string(p.How), p.rightName, string(n.strategy), n.why
	r.Keys = p.left.header.Pick(p.left.keys).Names()
	r.Left.Unmatched = r.Left.Rows - r.Left.Matched
	r.Right.Unmatched = r.Right.Rows - r.Right.Matched - r.RightDeselected - r.RightRepeatsRemoved
	var left, right []sample
	for _, c := range t.workers {
		left, right = append(left, c.leftSamples...), append(right, c.rightSamples...)
	}
	r.Left.Samples, r.Right.Samples = p.firstSamples(left), p.firstSamples(right)
	for _, column := range slices.Concat(p.leftSplit.columns, p.rightSplit.columns) {
		r.Prorated = append(r.Prorated, p.header[column].Name)
	}
	return r
}

func (p *plan) firstSamples(samples []sample) (keys [][]string) {
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.sequence, b.sequence) })
	for i, s := range samples {
		repeated := slices.ContainsFunc(samples[:i], func(earlier sample) bool { return earlier.form == s.form })
		if parts := p.keyParts(s.form); !repeated && parts != nil && len(keys) < maxSamples {
			for i, part := range parts {
				parts[i] = phrase.Shorten(part, maxSampleRunes)
			}
			keys = append(keys, parts)
		}
	}
	return keys
}
