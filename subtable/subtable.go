// Package subtable keeps the named tables of one script run: the extract and its subtables.
//
// A table is a lazy stream, and a name is only a way to refer to its newest version. A version that one step reads
// is streamed. One that several steps read is made once, held under the run's memory budget, and freed after its
// last reader. One that no step reads is still made, because making it may stop the run or fill a report.
package subtable

import (
	"errors"
	"maps"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
)

// Main is the name of the extract.
const Main = "main"

// Set is the tables of one run. Neither it nor its streams may be used by two goroutines at once.
type Set struct {
	named    map[string]*version
	versions []*version // oldest first
}

type version struct {
	rows    engine.Rows
	readers int  // streams that were handed out and have not run yet
	named   bool // further readers may come
	started bool

	held engine.Rows
	free func() // set while the rows are held
}

// NewSet returns a set that has only the extract.
func NewSet(extract engine.Rows) *Set {
	s := &Set{named: map[string]*version{}}
	s.Put(Main, extract)
	// An input that is safe to read again is also safe to leave unread.
	s.named[Main].started = extract.Repeatable
	return s
}

// Has reports whether a table of this name exists.
func (s *Set) Has(name string) bool { return s.named[name] != nil }

// Names returns the names of the subtables, sorted.
func (s *Set) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.named)), func(name string) bool { return name == Main })
}

// Put gives a name to rows. Streams that were read under the name keep the rows that it had then.
func (s *Set) Put(name string, rows engine.Rows) {
	if old := s.named[name]; old != nil {
		old.unname()
	}
	s.named[name] = &version{rows: rows, named: true}
	s.versions = append(s.versions, s.named[name])
}

// Read returns the rows of an existing table for one reader.
func (s *Set) Read(name string) engine.Rows {
	v := s.named[name]
	rows := v.rows
	if rows.Each != nil {
		v.readers++
		rows.Each = v.each
	}
	if rows.Wanted != nil {
		rows.Wanted = v.want
	}
	return rows
}

// Result ends the naming and returns the extract. Running it also makes the tables that nothing has read.
func (s *Set) Result() engine.Rows {
	extract := s.Read(Main)
	for _, v := range s.named {
		v.unname()
	}
	if len(s.versions) == 1 {
		return extract
	}
	unread := slices.DeleteFunc(slices.Clone(s.versions), func(v *version) bool { return v.readers > 0 })
	// A step may also skip its input, as a join may when the other side is empty. Making a newer table makes those
	// that it reads, so these go newest first.
	skipped := slices.DeleteFunc(slices.Clone(s.versions), func(v *version) bool { return v.rows.Repeatable })
	slices.Reverse(skipped)
	return extract.Pipe(extract.Header, func(run *engine.Run, visit engine.Visit) error {
		if err := drain(run, unread); err != nil {
			return err
		}
		err := extract.Each(run, visit)
		if err != nil && !errors.Is(err, engine.ErrEnough) {
			return err
		}
		if failed := drain(run, skipped); failed != nil {
			return failed
		}
		return err
	})
}

// Free gives back the rows that are still held.
func (s *Set) Free() {
	for _, v := range s.versions {
		v.release()
	}
}

func drain(run *engine.Run, versions []*version) error {
	for _, v := range versions {
		if v.started {
			continue
		}
		v.readers++
		if err := v.each(run, func(*engine.Batch) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// want passes on what a reader wants, if there is no other.
func (v *version) want(run *engine.Run, columns []int) {
	if v.readers == 1 && !v.named && (!v.started || v.rows.Repeatable) {
		v.rows.Wanted(run, columns)
	}
}

func (v *version) each(run *engine.Run, visit engine.Visit) error {
	v.started = true
	if v.rows.Repeatable {
		return v.rows.Each(run, visit)
	}
	if v.free == nil && (v.readers > 1 || v.named) {
		v.held, v.free = spill.Repeatable(v.rows)
	}
	rows := v.rows
	if v.free != nil {
		rows = v.held
	}
	err := rows.Each(run, visit)
	v.readers--
	v.releaseIfDone()
	return err
}

func (v *version) unname() {
	v.named = false
	v.releaseIfDone()
}

func (v *version) releaseIfDone() {
	if v.readers == 0 && !v.named {
		v.release()
	}
}

func (v *version) release() {
	if v.free != nil {
		v.free()
		v.free = nil
	}
}
