package destination

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
)

const (
	// maxFiles is the most values that split_by takes. More mean that it names the wrong column.
	maxFiles = 100_000
	// splitMemory is the most memory for the rows that wait for their files. The rest wait on disk.
	splitMemory = 32 << 20
	// filesAtOnce is above the number of cores, since a small file mostly waits for a disk or a server.
	filesAtOnce = 8
)

// SplitReceipt counts the files of an export with split_by.
type SplitReceipt struct {
	Written int `json:"written"`
	Removed int `json:"removed"`
}

// split writes a file for each value of a column.
//
// The first pass numbers the values and holds the rows, so every name is checked before any file changes. Rows that do
// not fit in memory are then divided by number, until a part fits or has one value. Only a few files are open at once.
func (w *fileWriter) split(run *engine.Run, rows engine.Rows) (*SplitReceipt, error) {
	column, err := rows.Header.Find(w.SplitBy)
	if err != nil {
		return nil, fmt.Errorf("split_by: %w", err)
	}
	holding := run.Within(splitMemory)
	defer holding.Close()
	held, values := spill.NewBuffer(holding, rows.Header), valueNumbers{numbers: map[string]uint64{}}
	held.Overhead = 16 // for the lists of each value's rows
	defer held.Free()
	err = rows.Each(run, func(b *engine.Batch) error {
		numbers, ok := values.of(b.Arena, b.Texts(column))
		if !ok {
			return fmt.Errorf("split_by: %s has over %d values; split by a column with fewer", phrase.Quote(w.SplitBy), maxFiles)
		}
		return held.Add(b, nil, numbers)
	})
	held.Seal()
	if err != nil {
		return nil, err
	}
	names, err := w.namesOf(values.all)
	if err != nil {
		return nil, err
	}
	removed, err := w.claim(run, names)
	if err != nil {
		return nil, err
	}
	return &SplitReceipt{len(names), removed}, w.writeParts(held, names, 1)
}

// valueNumbers numbers the values of a column as they are met.
type valueNumbers struct {
	mu      sync.Mutex
	numbers map[string]uint64
	all     []string // by number
}

func (v *valueNumbers) of(a *engine.Arena, cells []string) (numbers []uint64, ok bool) {
	numbers = engine.MakeDirty[uint64](a, len(cells))
	v.mu.Lock()
	defer v.mu.Unlock()
	for row, cell := range cells {
		if numbers[row], ok = v.numbers[cell]; ok {
			continue
		}
		if len(v.all) == maxFiles {
			return nil, false
		}
		value := strings.Clone(cell)
		numbers[row], v.numbers[value] = uint64(len(v.all)), uint64(len(v.all))
		v.all = append(v.all, value)
	}
	return numbers, true
}

// writeParts writes the files of a buffer, and frees it. A row belongs to names[n/stride], where n numbers its value.
func (w *fileWriter) writeParts(held *spill.Buffer, names []string, stride int) error {
	defer held.Free()
	indexOf := func(r *spill.Record) int { return int(*r.Word(0)) / stride }
	switch {
	case len(names) == 1:
		_, err := w.write(held.Run(), w.pathOf(names[0]), held.Stream(), true)
		return err
	case !held.Spilled() || held.Bytes() <= held.Run().Memory:
		return w.writeFromMemory(held, names, indexOf)
	}
	n := min(held.Parts(), len(names))
	parts, err := held.Split(n, func(r *spill.Record) int { return indexOf(r) % n })
	defer spill.FreeAll(parts)
	for i := 0; i < n && err == nil; i++ {
		var own []string
		for at := i; at < len(names); at += n {
			own = append(own, names[at])
		}
		err = w.writeParts(parts[i], own, stride*n)
	}
	return err
}

func (w *fileWriter) writeFromMemory(held *spill.Buffer, names []string, indexOf func(*spill.Record) int) error {
	if err := held.Load(); err != nil {
		return err
	}
	groups := make([][]*spill.Record, len(names))
	var arena engine.Arena
	for page := range held.Pages() {
		arena.Reset()
		records, err := held.Page(&arena, page)
		if err != nil {
			return err
		}
		for _, r := range records {
			groups[indexOf(r)] = append(groups[indexOf(r)], r)
		}
	}
	limits := held.Run().Limits
	limits.Workers, limits.Memory = 1, max(limits.Memory/filesAtOnce, 1)
	writing, ctx := errgroup.WithContext(held.Run().Context())
	writing.SetLimit(filesAtOnce)
	for i := 0; i < len(names) && ctx.Err() == nil; i++ {
		writing.Go(func() error {
			// A failure starts no further file, but lets those under way finish.
			run := engine.NewRun(held.Run().Context(), limits)
			defer run.Close()
			_, err := w.write(run, w.pathOf(names[i]), rowsOf(held, groups[i]), true)
			return err
		})
	}
	return cmp.Or(writing.Wait(), context.Cause(held.Run().Context()))
}

// rowsOf returns some records of a buffer that is in memory.
func rowsOf(held *spill.Buffer, records []*spill.Record) engine.Rows {
	return engine.Rows{Header: held.Header, Repeatable: true, Each: func(run *engine.Run, visit engine.Visit) error {
		batches := slices.Collect(slices.Chunk(records, max(run.BatchBytes/max(held.RowBytes(), 1), 1)))
		return run.ProduceN(visit, len(batches), func(a *engine.Arena, i int) (*engine.Batch, error) {
			return held.Batch(a, batches[i]), nil
		})
	}}
}
