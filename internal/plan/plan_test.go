package plan

import (
	"errors"
	"slices"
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

func source() *Node {
	return Source(engine.FromRows("in", engine.NewHeader("a", "b"), [][]string{{"1", "x"}, {"2", "y"}}))
}

// then returns a node that states no facts, cannot be read again, and calls done after its last row.
func then(in *Node, done func() error) *Node {
	return in.Apply(in.Header, func(rows engine.Rows) engine.Rows { return rows.Then(done) })
}

func planOf(tables ...*Node) *Plan {
	p := new(Plan)
	for step, table := range tables {
		p.Add(step, table)
	}
	return p
}

func TestChainIsStreamed(t *testing.T) {
	run, runs := newRun(t), 0
	count := func() error { runs++; return nil }
	first := then(source(), count)
	last := then(first, count)
	err := planOf(first, last).Result(last).Each(run, func(*engine.Batch) error {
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
	shared := then(source(), func() error { runs++; return nil })
	check := func(want bool) *Node {
		return then(shared, func() error {
			if holdsRows(run) != want {
				t.Errorf("rows are held: %v, want %v", !want, want)
			}
			return nil
		})
	}
	both := Stack(check(true), check(false))
	if rows, err := engine.Collect(run, planOf(shared, both).Result(both)); err != nil || len(rows) != 4 || runs != 1 {
		t.Errorf("got %v after %d runs, %v", rows, runs, err)
	}
}

func TestKeptTableIsHeldForLaterReaders(t *testing.T) {
	run, runs := newRun(t), 0
	kept := then(source(), func() error { runs++; return nil })
	later := Later(func(run *engine.Run, in []engine.Rows) (engine.Rows, error) {
		_, err := engine.Collect(run, in[0])
		return engine.Empty(nil), err
	}, kept)
	p := planOf(kept, later)
	if err := p.Open(run, later, []*Node{kept}); err != nil {
		t.Fatal(err)
	}
	if rows, err := engine.Collect(run, p.Result(kept)); err != nil || len(rows) != 2 || runs != 1 || holdsRows(run) {
		t.Errorf("got %v after %d runs, %v", rows, runs, err)
	}
}

func TestEveryTableIsMade(t *testing.T) {
	stop := errors.New("stop")
	for _, skipped := range []bool{false, true} {
		failing, result := then(source(), func() error { return stop }), source()
		if skipped {
			result = failing.Apply(nil, func(engine.Rows) engine.Rows { return engine.Empty(nil) })
		}
		if _, err := engine.Collect(newRun(t), planOf(failing, result).Result(result)); !errors.Is(err, stop) {
			t.Errorf("skipped is %v: got %v", skipped, err)
		}
	}
}

func TestNodeThatSaysNothingIsTakenAtItsWorst(t *testing.T) {
	in := source()
	silent := then(in, nil)
	result := silent.Pick([]int{0})
	p := planOf(result)
	p.Prune(result)
	if !slices.Equal(silent.Used(), []int{0}) || !slices.Equal(in.Used(), []int{0, 1}) {
		t.Errorf("used are %v of the node and %v of its input", silent.Used(), in.Used())
	}
	if from, copied := result.Trace(0, func(*Node) bool { return false }); copied || len(from) != 2 {
		t.Errorf("the column comes from %v, copied: %v", from, copied)
	}
	if _, apart := p.KeepsApart(in, 0, result); apart || silent.AnyOrder || silent.Holds != AllRows {
		t.Errorf("apart: %v, any order: %v, holds: %v", apart, silent.AnyOrder, silent.Holds)
	}
}
