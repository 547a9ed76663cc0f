package extracts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/history"
)

// mostRanges limits [Span.Numbers]. With fewer, they are exact.
const mostRanges = 16

// Span stands for the extracts of an input that has too many to list: a history, or all the earlier extracts of a
// stream. They are the completed ones up to the input's only listed extract, which the input's tags admit.
type Span struct {
	Count int `json:"count"`
	// Journal is where the stream's journal ended, which tells the revisions and tags of that moment.
	Journal int64 `json:"journal"`
	// Rule is how they were laid over each other. Without one they were stacked, newest first.
	Rule *history.Rule `json:"rule,omitempty"`
	// Numbers has the first and last of each range. To stay few, the ranges may take in other extracts too.
	Numbers [][2]int `json:"numbers"`

	exact []*record
}

// listNumbers sets a span's Numbers.
func (v *View) listNumbers(span *Span) error {
	all, err := v.layers(everyEntry)
	slices.SortFunc(all, func(a, b *record) int { return a.Number - b.Number })
	included := make(map[*record]bool, span.Count)
	for _, r := range span.exact {
		included[r] = true
	}
	for i, r := range all {
		if i > 0 && included[r] && included[all[i-1]] {
			span.Numbers[len(span.Numbers)-1][1] = r.Number
		} else if included[r] {
			span.Numbers = append(span.Numbers, [2]int{r.Number, r.Number})
		}
	}
	if extra := len(span.Numbers) - mostRanges; extra > 0 {
		span.Numbers[extra][0] = span.Numbers[0][0]
		span.Numbers = span.Numbers[extra:]
	}
	return err
}

// recall returns a span's extracts at the revisions that were read. Reader is the extract that was being made.
func (v *View) recall(in Input, reader Ref) ([]*record, error) {
	past, err := v.store.viewAt(v.stream, in.Span.Journal)
	if err != nil {
		return nil, err
	}
	past.knownAs = v.knownAs
	newest, err := past.mustFind(in.Extracts[0].Number, in.Extracts[0].Revision)
	if err != nil {
		return nil, err
	}
	layers, err := past.layers(func(e Entry) bool {
		return in.Choice.admits(e.Tags) && (Ref{in.Stream, e.Number}) != reader && NewestFirst(e, newest.Entry) >= 0
	})
	if err != nil || len(layers) != in.Span.Count {
		return nil, cmp.Or(err, fmt.Errorf("the journal of %q no longer has the extracts that were read", v.knownAs))
	}
	for _, r := range layers {
		if _, err := v.mustFind(r.Number, 0); err != nil {
			return nil, err
		}
	}
	return layers, nil
}

// mayHave is false if the stream has lost some of a span's extracts.
func (v *View) mayHave(span *Span) bool {
	count := 0
	for _, numbers := range span.Numbers {
		for number := numbers[0]; number <= numbers[1]; number++ {
			if r, _ := v.find(number, 0); r != nil && r.Status == Completed {
				count++
			}
		}
	}
	return count >= span.Count
}
