package parquetfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/typing"
)

// Write writes a table. Empty cells are null, typed columns keep their types, and the rest are strings.
//
// Rows go through three stages, each on every core:
//  1. A batch is copied into a block, column by column.
//  2. A run of blocks becomes the draft of a row group, which has all that does not depend on the columns' types:
//     where the nulls are, and each column's values, without their repeats if it has many.
//  3. The draft is packed into pages.
//
// A decimal's scale goes into the schema, so if any column is typed, the drafts wait in a spool until every cell has
// been seen. The library's writer is not used, as it takes each value in a struct of its own, and several buffers for
// each column.
func Write(run *engine.Run, out io.Writer, s engine.Rows) error {
	if len(s.Header) > maxColumns {
		return fmt.Errorf("the result has %d columns, and the limit for Parquet is %d; keep fewer, or melt them into rows", len(s.Header), maxColumns)
	}
	w := newWriter(run, out, s.Header)
	defer w.drafts.Close()
	defer w.footer.groups.Close()
	err := w.sideBySide(func() error {
		err := output.OrderedFunc(run, s, w.encodeBlock, w.addBlock)
		if err == nil && w.filling != nil {
			w.flush()
		}
		return err
	})
	if err == nil && w.storages == nil {
		w.chooseStorages()
		err = w.sideBySide(w.packWaiting)
	}
	if err != nil {
		return err
	}
	return w.footer.write(w.header, w.storages)
}

// storedType leaves a column of a CSV file text. If its cells chose, the schema could differ from one day to the next.
func storedType(field engine.Field) engine.Type { return cmp.Or(output.TypeOf(field), engine.TextType) }

func isDouble(field engine.Field) bool { return field.Float && field.Type == engine.Untyped }

type writer struct {
	run        *engine.Run
	header     engine.Header
	groupBytes int       // the size of a row group's blocks
	storages   []storage // nil until they are known
	footer     footer

	profiles *typing.Table
	inexact  []atomic.Bool // a column of doubles has got a cell that is none

	drafts  input.Spool
	waiting []input.Extent

	filling  *group
	spare    chan *group
	working  *errgroup.Group
	ctx      context.Context // ends with the run, or when a group fails
	previous chan error      // gives the result of the group before
}

// group is the memory of one row group at a time.
type group struct {
	blocks []byte
	starts []int // of each block's next piece
	draft  []byte
	pages  []byte // in the place of the blocks
	rows   int
	chunks []chunkSummary

	arena      engine.Arena
	dictionary dictionary
}

// withRoom returns an empty buffer. Memory that it has just taken is not touched until it is filled.
func withRoom(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		return make([]byte, 0, size+size/4)
	}
	return buffer[:0]
}

func newWriter(run *engine.Run, out io.Writer, header engine.Header) *writer {
	// In a very wide table, the footer would otherwise be larger than the rows.
	const least, perColumn = 12 << 20, 2 << 10
	w := &writer{
		run: run, header: header, groupBytes: max(least, min(perColumn*len(header), int(run.Memory/16))),
		profiles: typing.NewTable(header, storedType), inexact: make([]atomic.Bool, len(header)), spare: make(chan *group, run.Workers+1),
	}
	w.footer.out, w.footer.groups.Dir, w.drafts.Dir = out, run.SpillDir, run.SpillDir
	if !slices.ContainsFunc(header, func(f engine.Field) bool { return storedType(f) != engine.TextType }) {
		w.chooseStorages()
	}
	return w
}

func (w *writer) chooseStorages() {
	w.storages = make([]storage, len(w.header))
	for c, field := range w.header {
		switch {
		case !isDouble(field):
			w.storages[c] = storageOf(w.profiles.Columns[c].Type())
		case w.inexact[c].Load():
			w.storages[c] = textStorage
		default:
			w.storages[c] = doubleStorage
		}
	}
}

// sideBySide calls feed, and waits for the groups that it starts.
func (w *writer) sideBySide(feed func() error) error {
	w.working, w.ctx = errgroup.WithContext(w.run.Context())
	// A group takes about four times its size while it is worked on.
	w.working.SetLimit(max(min(w.run.Workers, int(w.run.Memory)/(4*w.groupBytes)), 1))
	err := feed()
	return cmp.Or(err, w.working.Wait())
}

// start hands a group to a goroutine, which calls commit after that of the group before.
func (w *writer) start(g *group, work, commit func(*group) error) {
	previous, done := w.previous, make(chan error, 1)
	w.previous = done
	w.working.Go(func() error {
		err := work(g)
		if previous != nil {
			err = cmp.Or(<-previous, err)
		}
		if err == nil {
			err = commit(g)
		}
		done <- err
		w.spare <- g
		return err
	})
}

func (w *writer) newGroup() *group {
	select {
	case g := <-w.spare:
		g.blocks, g.starts = g.blocks[:0], g.starts[:0]
		return g
	default:
		return new(group)
	}
}

func (w *writer) addBlock(block []byte) error {
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	if w.filling == nil {
		w.filling = w.newGroup()
	}
	g := w.filling
	if len(g.starts) == 1 {
		// There is more than one block, so the group is likely to fill up.
		g.blocks = append(withRoom(g.blocks, w.groupBytes), g.blocks...)
	}
	g.starts, g.blocks = append(g.starts, len(g.blocks)), append(g.blocks, block...)
	if len(g.blocks) >= w.groupBytes {
		w.flush()
	}
	return nil
}

func (w *writer) flush() {
	g := w.filling
	if w.filling = nil; w.storages != nil {
		w.start(g, func(g *group) error { return cmp.Or(w.makeDraft(g), w.pack(g)) }, w.commit)
		return
	}
	w.start(g, w.makeDraft, func(g *group) error {
		at, err := w.drafts.Append(g.draft)
		w.waiting = append(w.waiting, at)
		return err
	})
}

func (w *writer) packWaiting() error {
	for _, at := range w.waiting {
		if err := context.Cause(w.ctx); err != nil {
			return err
		}
		w.start(w.newGroup(), func(g *group) error {
			g.draft = withRoom(g.draft, at.Size)[:at.Size]
			if _, err := w.drafts.ReadAt(g.draft, at.Offset); err != nil {
				return err
			}
			return w.pack(g)
		}, w.commit)
	}
	return nil
}

func (w *writer) commit(g *group) error { return w.footer.add(g, w.header, w.storages) }
