package explore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/internal/scalar"
)

// maxDayTotals bounds the memory of [Selection.Days], which keeps a total for each day and column.
const maxDayTotals = 1_000_000

var errNoDays = errors.New("these rows are not stored by day; choose the column that has their dates")

// Day is the rows of one day. Those whose date is empty have a day without a name.
type Day struct {
	Day string
	Summary
}

// Days adds up the chosen columns for each day, oldest first.
func (s *Selection) Days(run *engine.Run) ([]Day, error) {
	if s.by < 0 {
		return nil, errNoDays
	}
	rows, err := s.fitting(run, false)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	adders := map[string]*adder{}
	err = rows.Each(run, func(b *engine.Batch) error {
		days, err := s.rowsByDay(b)
		for day, rows := range days {
			mu.Lock()
			if adders[day] == nil {
				adders[day] = s.newAdder(s.Shown)
			}
			sums, count := adders[day], len(adders)
			mu.Unlock()
			if count*len(s.Shown) > maxDayTotals {
				return fmt.Errorf("there are too many days for %d columns; choose fewer, or filter the rows", len(s.Shown))
			}
			_ = sums.add(b.Take(rows))
		}
		return err
	})
	var days []Day
	for _, day := range slices.Sorted(maps.Keys(adders)) {
		days = append(days, Day{day, adders[day].summary()})
	}
	return days, err
}

// rowsByDay reads days as a history does.
func (s *Selection) rowsByDay(b *engine.Batch) (map[string][]int32, error) {
	days, column, texts := map[string][]int32{}, b.Columns[s.by], b.Texts(s.by)
	for from, to := 0, 0; from < b.Len; from = to {
		// A batch of stored rows comes from one extract, so equal texts are equal days.
		for to < b.Len && texts[to] == texts[from] {
			to++
		}
		date, _, err := history.DayOf(column, from, texts[from], s.zone)
		if err != nil {
			return nil, b.CellError(from, s.by, s.By, err)
		}
		day := date.String()
		days[day] = append(days[day], engine.Sequence(b.Arena, from, to)...)
	}
	return days, nil
}

func (s *Selection) keepDay(b *engine.Batch) error {
	days, err := s.rowsByDay(b)
	b.Keep(days[s.Day])
	return err
}

// DateColumn returns the first column that has a date in the table's first row, or "".
func DateColumn(run *engine.Run, table *extracts.History) (string, error) {
	rows, err := table.Page(run, 0, 1, false)
	for _, row := range rows {
		if c := slices.IndexFunc(row, scalar.IsDate); c >= 0 {
			return table.Header[c].Name, nil
		}
	}
	return "", err
}

// Pull is the rows of the query's day that fitted once an extract had come in.
type Pull struct {
	*extracts.Extract
	Summary
	// Changed says that it changed some row of the day, and Freed that keep_days has taken the rows, so that there is no summary.
	Changed, Freed bool
}

// Pulls returns the extracts that cover the query's day, oldest first, if the table is a stream's history by day.
func (s *Selection) Pulls(run *engine.Run) (pulls []Pull, err error) {
	if s.By != s.table.By {
		return nil, nil
	}
	err = s.table.Restatements(run, s.Day, func(r extracts.Restatement) error {
		sums := s.newAdder(s.Shown)
		err := s.narrowed(r.Rows).Each(run, sums.add)
		if errors.Is(err, extracts.ErrFreed) {
			pulls = append(pulls, Pull{Extract: r.Extract, Changed: r.Changed, Freed: true})
			return nil
		}
		pulls = append(pulls, Pull{Extract: r.Extract, Summary: sums.summary(), Changed: r.Changed})
		return err
	})
	return pulls, err
}
