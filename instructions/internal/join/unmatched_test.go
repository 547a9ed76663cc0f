package join_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
)

// unmatched returns how many rows of each key have no partner, on the left and on the right.
func (s scenario) unmatched() [2]map[string]int {
	counts := [2]map[string]int{{}, {}}
	add := func(side int, row []string) {
		if key, whole := s.key(row, s.match); whole {
			counts[side][key]++
		}
	}
	rights, matched := s.admitted(s.right, s.distinct && !s.byInterval()), map[int]bool{}
	for _, left := range s.admitted(s.left, false) {
		partners := s.partners(left, rights, s.match)
		for _, r := range partners {
			matched[r] = true
		}
		if len(partners) == 0 {
			add(0, left)
		}
	}
	for r, right := range rights {
		if !matched[r] {
			add(1, right)
		}
	}
	return counts
}

func TestUnmatchedKeysAgreeWithANestedLoopUnderAnyLimits(t *testing.T) {
	header := engine.NewHeader("k1", "k2", "start", "stop", "amount", "note")
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t, rapid.SampledFrom(kinds).Draw(t, "how"))
		if _, nearMiss := s.want(); nearMiss {
			return
		}
		want := s.unmatched()
		var first [2]map[string]int
		for i, limits := range allLimits {
			var mu sync.Mutex
			got := [2]map[string]int{{}, {}}
			count := func(side int) func(string) {
				return func(key string) { mu.Lock(); got[side][strings.Clone(key)]++; mu.Unlock() }
			}
			script := s.script(strategies[(i+len(s.left))%len(strategies)])
			_, err := executeAsking(&spec.UnmatchedKeys{Left: count(0), Right: count(1)}, limits, script,
				engine.FromRows("left", header, s.left), streams{"r": inBlocks(header, s.right, 4)})
			if i == 0 {
				first = got
			}
			for side := range got {
				// The nested loop spells keys in a way of its own, so only its counts compare.
				if err != nil || !maps.Equal(got[side], first[side]) ||
					!slices.Equal(slices.Sorted(maps.Values(got[side])), slices.Sorted(maps.Values(want[side]))) {
					t.Fatalf("%s with %+v: error %v\ngot   %v\nfirst %v\nwant  %v", script, limits, err, got, first, want)
				}
			}
		}
	})
}
