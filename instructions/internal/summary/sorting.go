package summary

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// sorting is an aggregate that needs all of a group's values. It sorts them by group, and then reduces each
// group's to a text.
type sorting struct {
	groups  *groupby.Groups
	reducer reducer
	sorter  *orderby.Sorter
	counts  groupby.PerGroup[int64] // of values
	texts   mem.Strings
	// ofNothing is the result for a group without values.
	ofNothing string
	// notations has that of each group, if the reducer's text is made of cells as they were typed.
	notations []*scalar.Notation
}

// reducer works out an aggregate from the values of one group after another.
type reducer interface {
	// sortBy returns the values as a column, and what to sort them by within a group. Either may be nil.
	sortBy(b *engine.Batch, v values) (columns []engine.Column, keys []string)
	// next takes the value at a position among a group's count.
	next(key, text string, position, count int64) error
	// result appends the aggregate of the values since the last call, of which there may be none.
	result(dst []byte) []byte
}

const groupKeySize = 4

// groupKeys returns keys that order some rows by their groups, and then by the keys within, if there are any.
func groupKeys(rows *groupby.Rows, some []int32, within []string) []string {
	return engine.Spell(rows.Arena, some, func(key []byte, row int32) []byte {
		if key = binary.BigEndian.AppendUint32(key, uint32(rows.Groups[row])); within != nil {
			key = append(key, within[row]...)
		}
		return key
	})
}

func startSorting(g *groupby.Groups, f reducer, columns int) accumulator {
	sorter := orderby.NewSorter(g.Run(), make(engine.Header, columns))
	return &sorting{groups: g, reducer: f, sorter: sorter, ofNothing: string(f.result(nil))}
}

func (s *sorting) add(rows *groupby.Rows, v values) error {
	held := *rows.Batch
	var within []string
	held.Columns, within = s.reducer.sortBy(rows.Batch, v)
	filled := slices.DeleteFunc(engine.Sequence(rows.Arena, 0, rows.Len), func(row int32) bool { return v.isEmpty(int(row)) })
	if err := s.sorter.Add(held.Take(filled), groupKeys(rows, filled, within)); err != nil {
		return err
	}
	return s.counts.Update(rows, func(counts []*int64) error {
		for _, row := range filled {
			*counts[row]++
		}
		return nil
	})
}

func (s *sorting) finish() error {
	defer s.sorter.Free()
	var (
		turn      engine.Turn
		position  int64
		result    []byte
		notations scalar.NotationSet
	)
	s.texts.Extend(s.groups.Len())
	if _, keepsCells := s.reducer.(*list); keepsCells {
		s.notations = slices.Repeat([]*scalar.Notation{scalar.PlainNotation}, s.groups.Len())
	}
	return s.sorter.Each(func(b *engine.Batch, records []*spill.Record) error {
		texts := engine.Make[string](b.Arena, b.Len)
		if len(b.Columns) > 0 {
			texts = b.Texts(0)
		}
		return turn.Do(b, func() error {
			for i, record := range records {
				key := record.Key()
				group := int(binary.BigEndian.Uint32([]byte(key[:groupKeySize])))
				count := s.counts.At(group)
				if err := s.reducer.next(key[groupKeySize:], texts[i], position, count); err != nil {
					return b.RowError(i, err)
				}
				if s.notations != nil {
					notations.Add(b.Columns[0].Notation(i))
				}
				if position++; position < count {
					continue
				}
				result, position = s.reducer.result(result[:0]), 0
				if s.texts.Set(group, mem.View(result)); s.notations != nil {
					s.notations[group], notations = notations.Agreed(), notations[:0]
				}
			}
			return nil
		})
	})
}

func (s *sorting) results(b *engine.Batch, groups []int32) (engine.Column, error) {
	texts := engine.MakeDirty[string](b.Arena, b.Len)
	for i, group := range groups {
		if texts[i] = s.texts.At(int(group)); s.counts.At(int(group)) == 0 {
			texts[i] = s.ofNothing
		}
	}
	if s.notations == nil {
		return b.TextColumn(texts), nil
	}
	return b.WithNotations(b.TextColumn(texts), func(row int) *scalar.Notation { return s.notations[groups[row]] }), nil
}

type median struct{ middle scalar.Number }

func startMedian(s setup) accumulator {
	return startSorting(s.groups, new(median), 1)
}

func (*median) sortBy(b *engine.Batch, v values) ([]engine.Column, []string) {
	return []engine.Column{b.NumberColumn(v.numbers)}, engine.Spell(b.Arena, v.numbers, scalar.AppendNumberKey)
}

func (m *median) next(_, text string, position, count int64) error {
	lower, upper := (count-1)/2, count/2
	if position < lower || position > upper {
		return nil
	}
	n, _, err := scalar.ParseNumber(text, scalar.Point)
	if err == nil && position > lower {
		n, err = halfway(n, m.middle)
	}
	m.middle = n
	return err
}

func halfway(a, b scalar.Number) (scalar.Number, error) {
	sum, err := a.Add(b)
	if err != nil {
		return sum, err
	}
	return sum.Mul(scalar.NewNumber(5, 1))
}

func (m *median) result(dst []byte) []byte {
	dst, m.middle = m.middle.Append(dst), scalar.Number{}
	return dst
}

type distinctCount struct {
	previous []byte
	count    int64
}

func startCountDistinct(s setup) accumulator {
	return startSorting(s.groups, new(distinctCount), 0)
}

func (*distinctCount) sortBy(_ *engine.Batch, v values) ([]engine.Column, []string) {
	return nil, v.texts
}

func (d *distinctCount) next(key, _ string, position, _ int64) error {
	if position == 0 || key != string(d.previous) {
		d.previous, d.count = append(d.previous[:0], key...), d.count+1
	}
	return nil
}

func (d *distinctCount) result(dst []byte) []byte {
	dst, d.count = strconv.AppendInt(dst, d.count, 10), 0
	return dst
}

// maxListBytes is the longest record that a file may have.
const maxListBytes = 64 << 20

type list struct {
	separator string
	text      []byte
}

func startList(s setup) accumulator {
	return startSorting(s.groups, &list{separator: s.call.Separator}, 1)
}

func (*list) sortBy(_ *engine.Batch, v values) ([]engine.Column, []string) {
	return []engine.Column{v.column}, v.order
}

func (l *list) next(_, text string, position, _ int64) error {
	if position > 0 {
		l.text = append(l.text, l.separator...)
	}
	if l.text = append(l.text, text...); len(l.text) > maxListBytes {
		return errors.New("a list is longer than 64 MiB; group by more columns, or use distinct first")
	}
	return nil
}

func (l *list) result(dst []byte) []byte {
	dst, l.text = append(dst, l.text...), l.text[:0]
	return dst
}
