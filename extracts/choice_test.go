package extracts_test

import (
	"errors"
	"os"
	"slices"
	"sort"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/tags"
)

// chooseByHand is the rule as the manual words it, over a plain list.
func chooseByHand(all map[int]extracts.Entry, c extracts.Choice, now time.Time) []int {
	var left []extracts.Entry
	for _, e := range all {
		has := func(tag string) bool { return slices.Contains(e.Tags, tag) }
		switch {
		case e.Status == extracts.Failed || slices.ContainsFunc(c.ExcludeTags, has):
		case len(c.IncludeTags) > 0 && slices.ContainsFunc(c.IncludeTags, has),
			len(c.IncludeTags) == 0 && (c.IgnoreDate || !e.Date.After(now)):
			left = append(left, e)
		}
	}
	sort.Slice(left, func(i, j int) bool {
		return left[i].Date.After(left[j].Date) || left[i].Date.Equal(left[j].Date) && left[i].Number > left[j].Number
	})
	var numbers []int
	for _, e := range left {
		today := e.Date.In(now.Location()).Format(time.DateOnly) == now.Format(time.DateOnly)
		if !c.All && len(c.IncludeTags) == 0 && e.Scheduled && today && !left[0].Scheduled {
			return []int{e.Number}
		}
		numbers = append(numbers, e.Number)
	}
	if !c.All && len(c.IncludeTags) == 0 {
		return numbers[:min(len(numbers), 1)]
	}
	return numbers
}

// The store stops reading its journal early. That must never change a choice, whatever the order of the changes.
func TestStoreChoosesLikeAListOfAllExtracts(t *testing.T) {
	root := t.TempDir()
	dates := rapid.Map(rapid.IntRange(-6, 6), func(n int) time.Time { return noon.Add(time.Duration(n) * 5 * time.Hour) })
	someTags := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 1, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		store, all := unsynced(must(os.MkdirTemp(root, ""))), map[int]extracts.Entry{}
		for range rapid.IntRange(1, 10).Draw(t, "changes") {
			old, exists := all[rapid.IntRange(1, 12).Draw(t, "number")]
			ref := extracts.Ref{Stream: "ads", Number: old.Number}
			switch {
			case exists && rapid.Bool().Draw(t, "delete"):
				delete(all, old.Number)
				must(0, store.Delete(t.Context(), ref))
			case exists:
				old.Tags = must(store.Tag(t.Context(), ref, someTags.Draw(t, "add"), someTags.Draw(t, "remove")))
				all[old.Number] = old
			default:
				e := extracts.Entry{Date: dates.Draw(t, "date"), Scheduled: rapid.Bool().Draw(t, "scheduled")}
				e.Tags = tags.NewSet(someTags.Draw(t, "tags")...)
				e.Status = rapid.SampledFrom([]extracts.Status{"", "", "", extracts.Failed}).Draw(t, "status")
				m := must(commit{stream: "ads", Entry: e}.to(store))
				all[m.Number] = m.Entry
			}
		}
		for range 20 {
			now := dates.Draw(t, "now").In(time.FixedZone("", 3600*rapid.IntRange(-11, 12).Draw(t, "zone")))
			c := extracts.Choice{IgnoreDate: rapid.Bool().Draw(t, "ignore"), ExcludeTags: someTags.Draw(t, "exclude")}
			if rapid.IntRange(0, 3).Draw(t, "several") == 3 {
				c.All, c.IncludeTags = true, someTags.Draw(t, "include")
			}
			chosen, err := snapshot(store, now, "ads").Choose("ads", c)
			if _, none := errors.AsType[*extracts.NoExtractError](err); err != nil && !none {
				t.Fatal(err)
			}
			var got []int
			for _, one := range chosen {
				got = append(got, one.Number)
			}
			if want := chooseByHand(all, c, now); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v of %+v", got, want, all)
			}
			slot := must(must(store.View("ads")).Slot(now))
			if want := slotByHand(all, now); (slot == nil) != (want == 0) || slot != nil && slot.Number != want {
				t.Fatalf("the slot has %+v, want number %d", slot, want)
			}
		}
	})
}

func slotByHand(all map[int]extracts.Entry, slot time.Time) (number int) {
	for _, e := range all {
		if e.Scheduled && e.Status == extracts.Completed && e.Date.Equal(slot) {
			number = max(number, e.Number)
		}
	}
	return number
}

func TestSnapshotDoesNotSeeLaterChanges(t *testing.T) {
	store := unsynced(t.TempDir())
	must(commit{stream: "ads"}.to(store))
	must(commit{stream: "costs"}.to(store))
	before := snapshot(store, noon, "ads", "costs")
	must(commit{stream: "costs"}.to(store))
	must(commit{stream: "ads", Entry: extracts.Entry{Number: 1}}.to(store))
	must(store.Tag(t.Context(), extracts.Ref{Stream: "ads", Number: 1}, []string{"bad"}, nil))
	for _, stream := range []string{"ads", "costs"} {
		chosen := must(before.Choose(stream, extracts.Choice{ExcludeTags: []string{"bad"}}))
		if chosen[0].Number != 1 || chosen[0].Revision != 1 || must(read(handle.Rows(chosen[0].Rows))) != sample {
			t.Errorf("got %+v", chosen[0].Used)
		}
	}
}
