package table

import (
	"slices"
	"sort"
	"strings"
	"sync"
)

// Sort returns the rows in the byte order of their keys. Rows with equal keys keep their order. keys is called on
// every core, and returns one key per row.
func Sort(in Stream, keys func(*Batch) ([]string, error)) Stream {
	return in.Pipe(in.Header, func(run *Run, visit Visit) error {
		sorter := run.NewSorter(in.Header)
		defer sorter.Free()
		err := in.Each(run, func(b *Batch) error {
			rowKeys, err := keys(b)
			if err != nil {
				return err
			}
			return sorter.Add(b, rowKeys)
		})
		if err != nil {
			return err
		}
		return sorter.Each(func(b *Batch, _ []*Record) error { return visit(b) })
	})
}

// Sorter is [Sort] for rows that are not one stream: Add them from any worker, read them once with Each, and Free
// them. Rows that do not fit in memory are split into ranges of keys, and each range is sorted alone.
type Sorter struct {
	pile *Pile

	mu    sync.Mutex
	shape keyShape
}

// NewSorter returns an empty sorter for rows of these columns.
func (r *Run) NewSorter(header Header) *Sorter {
	pile := r.NewPile(header)
	pile.Overhead = 2 * entrySize
	return &Sorter{pile: pile, shape: newKeyShape(0)}
}

// Add copies the rows of b, each with its key.
func (s *Sorter) Add(b *Batch, keys []string) error {
	shape := newKeyShape(0)
	for _, key := range keys {
		shape.add(key)
	}
	s.mu.Lock()
	s.shape.merge(&shape)
	s.mu.Unlock()
	return s.pile.Add(b, keys)
}

// Each is [Pile.Each] in the order of the keys.
func (s *Sorter) Each(visit func(*Batch, []*Record) error) error {
	if err := s.pile.Seal(); err != nil {
		return err
	}
	return s.emit(s.pile, visit)
}

// Free gives the sorter's memory and disk space back.
func (s *Sorter) Free() { s.pile.Free() }

func (s *Sorter) emit(p *Pile, visit func(*Batch, []*Record) error) error {
	defer p.Free()
	if p.Len() == 0 {
		return nil
	}
	if p.Spilled() && p.Bytes() > 2*p.run.PartBytes() {
		return s.emitRanges(p, visit)
	}
	if err := p.Load(); err != nil {
		return err
	}
	entries, err := sortEntries(p, s.shape.layout())
	if err != nil {
		return err
	}
	step := max(int(int64(p.run.BatchBytes)*int64(p.Len())/p.bytes), 1)
	withRecords := func(b *Batch) error { return visit(b, b.anchor.block.origin.records) }
	return p.run.ProduceN(withRecords, (len(entries)+step-1)/step, func(a *Arena, piece int) (*Batch, error) {
		return p.Batch(a, p.fetch(a, entries[piece*step:min((piece+1)*step, len(entries))])), nil
	})
}

// fetch returns the records of entries, on their way into the cache.
func (p *Pile) fetch(a *Arena, entries []entry) []*Record {
	records := MakeDirty[*Record](a, len(entries))
	for i, e := range entries {
		records[i] = p.Record(e.ref)
	}
	p.Prefetch(records)
	return records
}

func (s *Sorter) emitRanges(p *Pile, visit func(*Batch, []*Record) error) error {
	bounds, err := rangeBounds(p)
	if err != nil {
		return err
	}
	parts, err := p.Split(len(bounds)+1, func(r *Record) int {
		key := r.Key()
		return sort.Search(len(bounds), func(i int) bool { return key < bounds[i] })
	})
	defer freeAll(parts)
	for i := 0; i < len(parts) && err == nil; i++ {
		if oneKey := i > 0 && i < len(bounds) && bounds[i] == successor(bounds[i-1]); oneKey {
			err = parts[i].Each(visit)
		} else {
			err = s.emit(parts[i], visit)
		}
	}
	return err
}

func freeAll(piles []*Pile) {
	for _, p := range piles {
		p.Free()
	}
}

// successor returns the first key after key.
func successor(key string) string { return key + "\x00" }

// rangeBounds returns the rising keys at which to cut a pile into parts of similar size. A frequent key gets a part
// to itself, which needs no sorting. So does the first bound, so that no other part can be the whole pile again.
func rangeBounds(p *Pile) ([]string, error) {
	const samplesPerPart = 32
	parts := p.Parts()
	sample, err := sampleKeys(p, parts*samplesPerPart)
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

// sampleKeys returns about n keys from all over the pile, or fewer if the rows are few and large.
func sampleKeys(p *Pile, n int) ([]string, error) {
	const perPage, minStride = 4, 16
	n = min(n, p.Len()/minStride) + 1
	samples := make([][]string, min((n+perPage-1)/perPage, p.Pages()))
	err := p.run.Parallel(len(samples), func(a *Arena, i int) error {
		records, err := p.Page(a, (2*i+1)*p.Pages()/(2*len(samples)))
		take := min(n/len(samples), len(records))
		for k := range take {
			samples[i] = append(samples[i], strings.Clone(records[(2*k+1)*len(records)/(2*take)].Key()))
		}
		return err
	})
	return slices.Concat(samples...), err
}
