package join

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
)

// joinInStage joins a right side that has been read, in memory if it can.
//
// In a chain of joins the last holds its right side first, and waits for rows. When such joins have taken most of the
// budget, the chain is cut here: they move to disk until this join and those before it have finished. The rows are then
// copied once for each budget's worth of right sides, rather than split and sorted by every join.
func (x *execution) joinInStage(left, held engine.Rows, right *spill.Buffer, visit engine.Visit) error {
	part := x.run.PartBytes()
	join := func(_ *engine.Run, visit engine.Visit) error {
		if right.Spilled() && right.Bytes() > 2*part {
			return x.joinInParts(left, right, visit)
		}
		defer right.Free()
		if err := right.Load(); err != nil {
			return err
		}
		return x.joinInMemory(left, held, right, visit)
	}
	waiting, taken := *x.waiting, int64(0)
	for _, buffer := range waiting {
		taken += buffer.Bytes()
	}
	// A stage leaves one part of the budget to its batches, which a long script makes large.
	crowded := taken > part && (right.Spilled() || taken+right.Bytes() > x.run.Memory-part) && x.stream == nil
	if x.tally.total.Spilled = crowded || right.Spilled(); !crowded {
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
