package subtable

import (
	"errors"
	"testing"

	"github.com/weft/weft/internal/engine"
)

const budget = 1 << 20

func newRun(t *testing.T) *engine.Run {
	run := engine.NewRun(t.Context(), engine.Limits{Memory: budget})
	t.Cleanup(run.Close)
	return run
}

func holdsRows(run *engine.Run) bool {
	if !run.Reserve(budget) {
		return true
	}
	run.Release(budget)
	return false
}

// step returns a stream that is not repeatable, and counts how often it runs.
func step(in engine.Rows, runs *int) engine.Rows {
	return in.Then(func() error {
		*runs++
		return nil
	})
}

func source() engine.Rows {
	return engine.FromRows("in", engine.NewHeader("a"), [][]string{{"1"}, {"2"}})
}

func TestChainIsStreamed(t *testing.T) {
	run, runs := newRun(t), 0
	set := NewSet(step(source(), &runs))
	set.Put(Main, step(set.Read(Main), &runs))
	err := set.Result().Each(run, func(*engine.Batch) error {
		if holdsRows(run) {
			t.Error("rows are held")
		}
		return nil
	})
	if err != nil || runs != 2 {
		t.Errorf("%d steps ran, %v", runs, err)
	}
}

func TestSharedTableIsMadeOnceAndFreedAfterItsLastReader(t *testing.T) {
	run, runs := newRun(t), 0
	set := NewSet(step(source(), &runs))
	check := func(want bool) engine.Rows {
		return set.Read(Main).Then(func() error {
			if holdsRows(run) != want {
				t.Errorf("rows are held: %v, want %v", !want, want)
			}
			return nil
		})
	}
	set.Put(Main, engine.Concat(source().Header, check(true), check(false)))
	if rows, err := engine.Collect(run, set.Result()); err != nil || len(rows) != 4 || runs != 1 {
		t.Errorf("got %v after %d runs, %v", rows, runs, err)
	}
}

func TestTableIsHeldWhileMoreReadersMayCome(t *testing.T) {
	run, runs := newRun(t), 0
	set := NewSet(step(source(), &runs))
	if _, err := engine.Collect(run, set.Read(Main)); err != nil {
		t.Fatal(err)
	}
	if rows, err := engine.Collect(run, set.Result()); err != nil || len(rows) != 2 || runs != 1 || holdsRows(run) {
		t.Errorf("got %v after %d runs, %v", rows, runs, err)
	}
}

func TestEveryTableIsMade(t *testing.T) {
	stop := errors.New("stop")
	for name, use := range map[string]func(*Set){
		"unread":   func(*Set) {},
		"skipped":  func(set *Set) { set.Read("s") },
		"replaced": func(set *Set) { set.Put("s", source()) },
	} {
		set := NewSet(source())
		set.Put("s", set.Read(Main).Then(func() error { return stop }))
		use(set)
		if _, err := engine.Collect(newRun(t), set.Result()); !errors.Is(err, stop) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyASoleReaderSaysWhichColumnsItWants(t *testing.T) {
	for readers, want := range map[int]bool{1: true, 2: false} {
		extract, told := engine.Empty(engine.NewHeader("a", "b")), false
		extract.Wanted = func(*engine.Run, []int) { told = true }
		set := NewSet(extract)
		var rows engine.Rows
		for range readers {
			rows = set.Read(Main)
		}
		set.Put(Main, engine.Empty(nil))
		rows.Wanted(nil, []int{0})
		if told != want {
			t.Errorf("with %d readers, the extract was told: %v", readers, told)
		}
	}
}
