package calendar

import (
	"cmp"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/scalar"
)

// stretch fills in the days around some consecutive sorted rows, a piece of the result at a time.
type stretch struct {
	*job
	// rows has one more than the stretch: a row of empty cells, which the new rows start as.
	rows      *engine.Batch
	marks     []mark
	pieceRows int

	row  int  // the one that is being worked on
	past bool // it has been given, and only days that follow it are left
	day  int  // the first of the job's days that its group has not had yet
}

type mark struct {
	day       int // among the job's days, which it may lie outside
	text      string
	endsGroup bool
}

func (j *job) stretch(a *engine.Arena, sorted *orderby.Sorted, lo, hi int) (*stretch, error) {
	from := max(lo-1, 0)
	around, err := sorted.Range(a, from, min(hi+1, sorted.Len()))
	if err != nil {
		return nil, err
	}
	s := &stretch{job: j, marks: engine.Make[mark](a, len(around))}
	for i, record := range around {
		key := record.Key()
		s.marks[i].day = int(dayOf(key) - j.first.day.Days())
		s.marks[i].endsGroup = i+1 == len(around) || around[i+1].Key()[:groupKeySize] != key[:groupKeySize]
	}
	if lo > 0 && !s.marks[0].endsGroup {
		s.day = max(s.marks[0].day+1, 0)
	}
	s.marks, s.rows = s.marks[lo-from:hi-from], sorted.Batch(a, append(around[lo-from:hi-from], nil))
	for row, text := range s.rows.Texts(j.Column)[:hi-lo] {
		if s.marks[row].text = text; !scalar.HasDayShape(text) {
			date, _ := s.rows.Columns[j.Column].Date(row, text) // It has been read before.
			s.marks[row].text = date.String()
		}
	}
	if lo == hi {
		// A table without rows or keys is still one group.
		s.marks, s.past = []mark{{endsGroup: true}}, true
	}
	return s, nil
}

// next is the [engine.Pieces] of the stretch.
func (s *stretch) next() (*engine.Batch, bool, error) {
	a, blank := s.rows.Arena, int32(s.rows.Len-1)
	// For each row of the piece: the row that has its keys, the one that has its other cells, and its day.
	keyRows, cellRows := engine.MakeDirty[int32](a, s.pieceRows)[:0], engine.MakeDirty[int32](a, s.pieceRows)[:0]
	days, added := engine.MakeDirty[string](a, s.pieceRows)[:0], engine.MakeDirty[int32](a, s.pieceRows)[:0]
	for s.row < len(s.marks) && len(days) < s.pieceRows {
		switch m := &s.marks[s.row]; {
		case s.day < len(s.days) && (s.past && m.endsGroup || !s.past && s.day < m.day):
			added = append(added, int32(len(days)))
			keyRows, cellRows, days = append(keyRows, int32(s.row)), append(cellRows, blank), append(days, s.days[s.day])
			s.day++
		case !s.past:
			keyRows, cellRows, days = append(keyRows, int32(s.row)), append(cellRows, int32(s.row)), append(days, m.text)
			s.day, s.past = max(s.day, m.day+1), true
		case m.endsGroup:
			s.row, s.past, s.day = s.row+1, false, 0
		default:
			s.row, s.past = s.row+1, false
		}
	}
	piece, keys := s.rows.Take(cellRows), s.rows.Take(keyRows)
	for _, key := range s.Keys {
		piece.Columns[key] = keys.Columns[key]
	}
	piece.Columns[s.Column] = engine.PlainColumn(days)
	return piece, s.row < len(s.marks), s.setValues(piece, added)
}

// setValues gives the added rows of a piece their values.
func (s *stretch) setValues(piece *engine.Batch, added []int32) error {
	if len(added) == 0 {
		return nil
	}
	fresh := piece.Take(added)
	for _, value := range s.Values {
		made, err := value.Program.Column(fresh)
		if err != nil {
			return err
		}
		old, cells := piece.Columns[value.Column], engine.MakeDirty[string](piece.Arena, piece.Len)
		copy(cells, piece.Texts(value.Column))
		// A whole number reads alike in every notation, so the column can keep its own.
		notations, mixed := engine.Make[*scalar.Notation](piece.Arena, piece.Len), false
		for i, text := range fresh.TextsOf(made) {
			if cells[added[i]] = text; !scalar.AllDigits(text) {
				notations[added[i]], mixed = made.Notation(i), true
			}
		}
		if column := piece.TextColumn(cells); !mixed {
			piece.Columns[value.Column] = piece.Like(column, old)
		} else {
			piece.Columns[value.Column] = piece.WithNotations(column, func(row int) *scalar.Notation {
				return cmp.Or(notations[row], old.Notation(row))
			})
		}
	}
	return nil
}
