package join

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
)

// joinSpilled joins a right side that the budget had no room for.
//
// In a chain of joins the last holds its right side first, and waits for rows. If such joins have much of the budget,
// the chain is cut here: they move to disk until this join and those before it have finished. The rows are then
// copied once for each budget's worth of right sides, rather than split and sorted by every join.
func (x *execution) joinSpilled(left, held engine.Rows, right *spill.Buffer, visit engine.Visit) error {
	join := func(_ *engine.Run, visit engine.Visit) error {
		if right.Bytes() > 2*x.run.PartBytes() {
			return x.joinInParts(left, right, visit)
		}
		defer right.Free()
		if err := right.Load(); err != nil {
			return err
		}
		return x.joinInMemory(left, held, right, visit)
	}
	waiting, bytes := *x.waiting, int64(0)
	for _, buffer := range waiting {
		bytes += buffer.Bytes()
	}
	if bytes <= x.run.PartBytes() || x.stream != nil {
		return join(x.run, visit)
	}
	*x.waiting = nil
	defer func() { *x.waiting = waiting }()
	if err := eachBuffer(waiting, (*spill.Buffer).Spill); err != nil {
		return err
	}
	result, err := spill.All(x.run, engine.Rows{Header: x.header, Each: join})
	if err != nil {
		return err
	}
	defer result.Free()
	if err := result.Spill(); err != nil {
		return err
	}
	if err := eachBuffer(waiting, (*spill.Buffer).Load); err != nil {
		return err
	}
	return result.Stream().Each(x.run, visit)
}

func eachBuffer(buffers []*spill.Buffer, do func(*spill.Buffer) error) (err error) {
	for i := 0; i < len(buffers) && err == nil; i++ {
		err = do(buffers[i])
	}
	return err
}
