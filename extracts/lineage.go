package extracts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Ref names an extract of a store.
type Ref struct {
	Stream string
	Number int
}

func (r Ref) String() string { return Name(r.Stream, r.Number) }

func compareRefs(a, b Ref) int { return cmp.Or(strings.Compare(a.Stream, b.Stream), a.Number-b.Number) }

// Range is consecutive extracts of a stream, as in ads@3..9. It keeps the line short for one that read a long history.
type Range struct {
	Stream string `json:"stream"`
	First  int    `json:"first"`
	Last   int    `json:"last"`
	// Pruned is set in the list of a prune.
	Pruned bool `json:"pruned,omitempty"`
}

func (r Range) String() string {
	if r.First == r.Last {
		return Name(r.Stream, r.First)
	}
	return fmt.Sprintf("%s@%d..%d", r.Stream, r.First, r.Last)
}

// Has reports whether an extract is in the range.
func (r Range) Has(ref Ref) bool {
	return r.Stream == ref.Stream && r.First <= ref.Number && ref.Number <= r.Last
}

// Ranges returns the fewest ranges that have just these extracts, in order.
func Ranges(refs []Ref) []Range {
	var ranges []Range
	for _, ref := range slices.SortedFunc(slices.Values(refs), compareRefs) {
		if n := len(ranges) - 1; n >= 0 && ranges[n].Stream == ref.Stream && ref.Number <= ranges[n].Last+1 {
			ranges[n].Last = ref.Number
		} else {
			ranges = append(ranges, Range{Stream: ref.Stream, First: ref.Number, Last: ref.Number})
		}
	}
	return ranges
}

func expand(ranges []Range) []Ref {
	var refs []Ref
	for _, r := range ranges {
		for number := r.First; number <= r.Last; number++ {
			refs = append(refs, Ref{r.Stream, number})
		}
	}
	return refs
}

func contains(ranges []Range, ref Ref) bool {
	return slices.ContainsFunc(ranges, func(r Range) bool { return r.Has(ref) })
}

// localInputs returns the extracts that were read, and those that count as read, which a [Span] may have more of. It
// leaves out mounted stores, which do not know their readers.
func localInputs(inputs []Input) (read, counted []Ref) {
	for _, input := range inputs {
		if strings.Contains(input.Stream, mountSeparator) {
			continue
		}
		for _, used := range input.Extracts {
			read = append(read, Ref{input.Stream, used.Number})
		}
		if input.Span != nil {
			for _, r := range input.Span.exact {
				read = append(read, Ref{input.Stream, r.Number})
			}
			for _, numbers := range input.Span.Numbers {
				counted = append(counted, expand([]Range{{Stream: input.Stream, First: numbers[0], Last: numbers[1]}})...)
			}
		}
	}
	return read, append(counted, read...)
}

// checkPresent returns an error if one of the extracts has been deleted.
func (s *Store) checkPresent(refs []Ref) error {
	var view *View
	for _, ref := range refs {
		var err error
		if view == nil || view.knownAs != ref.Stream {
			if view, err = s.View(ref.Stream); err != nil {
				return err
			}
		}
		if r, err := view.find(ref.Number, 0); r == nil {
			return cmp.Or(err, deletedMeanwhile(ref.String()))
		}
	}
	return nil
}

// lineage is every extract of a store.
type lineage struct {
	views   map[string]*View
	records map[Ref]*record
	deleted map[Ref]bool
}

func (s *Store) lineage() (*lineage, error) {
	streams, err := s.Streams()
	if err != nil {
		return nil, err
	}
	l := &lineage{views: map[string]*View{}, records: map[Ref]*record{}, deleted: map[Ref]bool{}}
	for _, stream := range streams {
		if l.views[stream], err = s.View(stream); err != nil {
			return nil, err
		}
		err := l.views[stream].walk(func(r *record) {
			if ref := (Ref{stream, r.Number}); r.Deleted {
				l.deleted[ref] = true
			} else {
				l.records[ref] = r
			}
		}, nil)
		if err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *lineage) dependants(of Ref) []Ref {
	if r := l.records[of]; r != nil && r.Status == Failed {
		return nil // a range of numbers may pass over it
	}
	var found []Ref
	for ref, r := range l.records {
		if contains(r.BuiltFrom, of) {
			found = append(found, ref)
		}
	}
	slices.SortFunc(found, compareRefs)
	return found
}

// Reader is one revision of an extract that was built from another.
type Reader struct {
	Ref
	Revision int
	Date     time.Time
	// Replaced says that the extract has a later revision.
	Replaced bool
}

// Address returns STREAM@N.R.
func (r Reader) Address() string { return fmt.Sprintf("%s.%d", r.Ref, r.Revision) }

// Readers returns the revisions in x's own store that read exactly this revision of it, by stream and then newest first.
// What is damaged hides nothing else: the error names it, and comes with the readers that were found.
func (x *Extract) Readers() ([]Reader, error) {
	if x.Status == Failed {
		return nil, nil // a range of numbers may pass over it
	}
	own, err := x.reopen()
	if err != nil {
		return nil, err
	}
	streams, err := x.store.Streams()
	var found []Reader
	problems := []error{err}
	for _, stream := range streams {
		some, err := x.readersIn(stream, own)
		found, problems = append(found, some...), append(problems, err)
	}
	return found, errors.Join(problems...)
}

func (x *Extract) readersIn(stream string, own *View) (found []Reader, err error) {
	view, err := x.store.View(stream)
	if err != nil {
		return nil, err
	}
	candidates, err := view.collect(func(r *record) bool { return !r.Deleted && contains(r.BuiltFrom, Ref{x.stream, x.Number}) }, nil)
	problems := []error{err}
	for _, r := range candidates {
		for revision := r.Revision; revision > 0; revision-- {
			reader, err := view.Extract(r.Number, revision)
			var read bool
			if err == nil {
				read, err = reader.hasRead(x, own)
			}
			if problems = append(problems, err); read {
				found = append(found, Reader{Ref{stream, r.Number}, revision, reader.Date, revision < r.Revision})
			}
		}
	}
	return found, errors.Join(problems...)
}

func (x *Extract) hasRead(other *Extract, others *View) (bool, error) {
	isOther := func(u Used) bool { return u.Number == other.Number && u.Revision == other.Revision }
	for _, in := range x.Inputs {
		if in.Stream != other.stream {
			continue
		}
		if slices.ContainsFunc(in.Extracts, isOther) {
			return true, nil
		}
		if in.Span != nil && (x.stream != other.stream || x.Number != other.Number) {
			if has, err := other.isInSpan(in, others); has || err != nil {
				return has, err
			}
		}
	}
	return false, nil
}

// isInSpan reports whether this revision is among those that an input's span stands for. Own is its stream.
func (x *Extract) isInSpan(in Input, own *View) (bool, error) {
	if !slices.ContainsFunc(in.Span.Numbers, func(r [2]int) bool { return r[0] <= x.Number && x.Number <= r[1] }) {
		return false, nil
	}
	if newest, _ := own.find(x.Number, 0); newest != nil && newest.Revision == 1 && len(in.Span.Numbers) < mostRanges {
		return true, nil // which spares reading the journal once for each reader
	}
	then, err := x.store.viewAt(x.stream, in.Span.Journal)
	if err != nil {
		return false, err
	}
	r, err := then.last(x.Number, 0)
	if r == nil {
		return false, err
	}
	newest := Entry{Number: in.Extracts[0].Number, Date: in.Extracts[0].Date}
	return in.Choice.admits(r.Tags) && r.Revision == x.Revision && NewestFirst(r.Entry, newest) >= 0, nil
}

// Sources returns the revisions that one of x's inputs gave it, newest first. Unlike [Input.Extracts], it has all those
// of a span. If they cannot be found any more, it returns the listed one with the error.
func (x *Extract) Sources(in Input) ([]Used, error) {
	if in.Span == nil || strings.Contains(in.Stream, mountSeparator) {
		return in.Extracts, nil
	}
	view, err := x.store.View(in.Stream)
	if err != nil {
		return in.Extracts, err
	}
	layers, err := view.recall(in, Ref{x.stream, x.Number})
	all := slices.Clone(in.Extracts)
	for _, r := range slices.Backward(layers) {
		if r.Number != all[0].Number {
			all = append(all, r.used(in.Stream, x.Date, "read along with "+all[0].Name))
		}
	}
	return all, err
}
