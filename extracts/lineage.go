package extracts

import (
	"cmp"
	"slices"
	"strings"
)

// Ref names an extract of a store.
type Ref struct {
	Stream string
	Number int
}

func (r Ref) String() string { return Name(r.Stream, r.Number) }

func compareRefs(a, b Ref) int { return cmp.Or(strings.Compare(a.Stream, b.Stream), a.Number-b.Number) }

// numberRange is consecutive extracts of a stream. It keeps the line short for an extract that read a long history.
type numberRange struct {
	Stream string `json:"stream"`
	First  int    `json:"first"`
	Last   int    `json:"last"`
	// Pruned is set in the list of a prune.
	Pruned bool `json:"pruned,omitempty"`
}

func compress(refs []Ref) []numberRange {
	var ranges []numberRange
	for _, ref := range slices.SortedFunc(slices.Values(refs), compareRefs) {
		if n := len(ranges) - 1; n >= 0 && ranges[n].Stream == ref.Stream && ref.Number <= ranges[n].Last+1 {
			ranges[n].Last = ref.Number
		} else {
			ranges = append(ranges, numberRange{Stream: ref.Stream, First: ref.Number, Last: ref.Number})
		}
	}
	return ranges
}

func expand(ranges []numberRange) []Ref {
	var refs []Ref
	for _, r := range ranges {
		for number := r.First; number <= r.Last; number++ {
			refs = append(refs, Ref{r.Stream, number})
		}
	}
	return refs
}

func contains(ranges []numberRange, ref Ref) bool {
	return slices.ContainsFunc(ranges, func(r numberRange) bool {
		return r.Stream == ref.Stream && r.First <= ref.Number && ref.Number <= r.Last
	})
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
				counted = append(counted, expand([]numberRange{{Stream: input.Stream, First: numbers[0], Last: numbers[1]}})...)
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
		if view == nil || view.name != ref.Stream {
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
	// pruning says that what is about to be deleted goes for its age.
	pruning bool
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

// Dependants returns the extracts that were built from one.
func (s *Store) Dependants(of Ref) ([]Ref, error) {
	l, err := s.lineage()
	if err != nil {
		return nil, err
	}
	return l.dependants(of), nil
}
