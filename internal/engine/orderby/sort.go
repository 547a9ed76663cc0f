// Package orderby sorts rows, on every core and within the memory budget.
//
// # Algorithm
//
// Each row gets a key whose bytes compare as the rows should (keys.go), and goes into a [spill.Buffer] with it. The
// rows then stay where they are. What is sorted is one 16-byte entry per row: its address, and a 64-bit prefix made
// of the first bits that vary among the keys (prefix.go).
//
// The entries are radix sorted by prefix, highest bits first (radix.go). Where prefixes tie, those entries get new
// prefixes from further into their keys, and are sorted again. At the end the rows are fetched in the entries' order,
// a batch per worker.
//
// If the buffer has spilled, a sample of its keys gives bounds that cut it into ranges of about equal size. Each range
// is loaded and sorted alone, or cut again if it is still too large. The ranges are in order, so there is no merge.
//
// # Invariants
//
//   - The sort is stable: entries start in input order, and every pass and every split keeps the order of ties.
//   - Every cut makes progress, because at least one key gets a range to itself. Such a range is already sorted, and
//     streams from disk however many rows it has.
package orderby

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

// Sort returns the rows in the byte order of their keys. Rows with equal keys keep their order. keys is called on
// every core, and returns one key per row.
func Sort(in engine.Rows, keys func(*engine.Batch) ([]string, error)) engine.Rows {
	return in.Pipe(in.Header, func(run *engine.Run, visit engine.Visit) error {
		sorter := NewSorter(run, in.Header)
		defer sorter.Free()
		err := in.Each(run, func(b *engine.Batch) error {
			rowKeys, err := keys(b)
			if err != nil {
				return err
			}
			return sorter.Add(b, rowKeys)
		})
		if err != nil {
			return err
		}
		return sorter.Each(func(b *engine.Batch, _ []*spill.Record) error { return visit(b) })
	})
}

// Sorter is [Sort] for rows that do not come from one [engine.Rows]: Add them from any worker, read them once
// with Each, and Free them. Rows that do not fit in memory are sorted one range of keys at a time.
type Sorter struct {
	buffer *spill.Buffer

	mu    sync.Mutex
	shape keyShape

	entries []entry // of [Sorter.Sorted]
}

// NewSorter returns an empty sorter for rows of these columns.
func NewSorter(run *engine.Run, header engine.Header) *Sorter {
	buffer := spill.NewBuffer(run, header)
	buffer.Overhead = 2 * entrySize
	return &Sorter{buffer: buffer, shape: newKeyShape(0)}
}

// Add copies the rows of b, each with its key and any words.
func (s *Sorter) Add(b *engine.Batch, keys []string, words ...[]uint64) error {
	shape := newKeyShape(0)
	for _, key := range keys {
		shape.add(key)
	}
	s.mu.Lock()
	s.shape.merge(&shape)
	s.mu.Unlock()
	return s.buffer.Add(b, keys, words...)
}

// Each is [Buffer.Each] in the order of the keys.
func (s *Sorter) Each(visit func(*engine.Batch, []*spill.Record) error) error {
	s.buffer.Seal()
	return s.emit(s.buffer, visit)
}

func (s *Sorter) emit(buf *spill.Buffer, visit func(*engine.Batch, []*spill.Record) error) error {
	defer buf.Free()
	if buf.Len() == 0 {
		return nil
	}
	if buf.Spilled() && buf.Bytes() > 2*buf.Run().PartBytes() {
		return s.emitRanges(buf, visit)
	}
	if err := buf.Load(); err != nil {
		return err
	}
	entries, err := sortedBuffer{buf}.sortEntries(s.shape.layout())
	if err != nil {
		return err
	}
	defer mem.Discard(mem.BytesOf(entries))
	step := max(buf.Run().BatchBytes/buf.RowBytes(), 1)
	return buf.Run().Parallel((len(entries)+step-1)/step, func(a *engine.Arena, piece int) error {
		records := fetch(buf, a, entries[piece*step:min((piece+1)*step, len(entries))])
		return visit(buf.Batch(a, records), records)
	})
}

// fetch returns the records of entries, on their way into the cache.
func fetch(buf *spill.Buffer, a *engine.Arena, entries []entry) []*spill.Record {
	records := engine.MakeDirty[*spill.Record](a, len(entries))
	for i, e := range entries {
		records[i] = buf.Record(e.ref)
	}
	buf.Prefetch(records)
	return records
}

func (s *Sorter) emitRanges(buf *spill.Buffer, visit func(*engine.Batch, []*spill.Record) error) error {
	bounds, err := rangeBounds(buf)
	if err != nil {
		return err
	}
	parts, err := buf.Split(len(bounds)+1, func(r *spill.Record) int {
		key := r.Key()
		return sort.Search(len(bounds), func(i int) bool { return key < bounds[i] })
	})
	defer spill.FreeAll(parts)
	for i := 0; i < len(parts) && err == nil; i++ {
		if oneKey := i > 0 && i < len(bounds) && bounds[i] == successor(bounds[i-1]); oneKey {
			err = parts[i].Each(visit)
		} else {
			err = s.emit(parts[i], visit)
		}
	}
	return err
}

// successor returns the first key after key.
func successor(key string) string { return key + "\x00" }

// rangeBounds returns the rising keys at which to cut a buffer into parts of similar size. A frequent key gets a part
// to itself, which needs no sorting. So does the first bound, so that no other part can be the whole buffer again.
func rangeBounds(buf *spill.Buffer) ([]string, error) {
	const samplesPerPart = 32
	parts := buf.Parts()
	sample, err := sampleKeys(buf, parts*samplesPerPart)
	if err != nil {
		return nil, err
	}
	slices.Sort(sample)
	var bounds []string
	for i := 1; i < parts; i++ {
		key := sample[i*len(sample)/parts]
		bounds = append(bounds, key)
		if i == 1 || key == sample[(i-1)*len(sample)/parts] {
			bounds = append(bounds, successor(key))
		}
	}
	slices.Sort(bounds)
	return slices.Compact(bounds), nil
}

// sampleKeys returns about n keys from all over the buffer, or fewer if the rows are few and large.
func sampleKeys(buf *spill.Buffer, n int) ([]string, error) {
	const perPage, minStride = 4, 16
	n = min(n, buf.Len()/minStride) + 1
	samples := make([][]string, min((n+perPage-1)/perPage, buf.Pages()))
	err := buf.Run().Parallel(len(samples), func(a *engine.Arena, i int) error {
		records, err := buf.Page(a, (2*i+1)*buf.Pages()/(2*len(samples)))
		take := min(n/len(samples), len(records))
		for k := range take {
			samples[i] = append(samples[i], strings.Clone(records[(2*k+1)*len(records)/(2*take)].Key()))
		}
		return err
	})
	return slices.Concat(samples...), err
}
