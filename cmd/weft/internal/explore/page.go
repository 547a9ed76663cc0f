package explore

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/scalar"
)

// Page is some consecutive rows of a selection.
type Page struct {
	Rows []Row
	Summary
}

// Row is a row in the columns that were asked for.
type Row struct {
	Cells []Cell
	// Extract is STREAM@N.
	Extract string
}

// Cell is a cell as it is stored.
type Cell struct {
	Text string
	// Reading is its value in plain form, if only its file can tell that: 2206 for 2.206 from a German file.
	Reading string
}

// Summary is what all the rows that fit add up to.
type Summary struct {
	Count int64
	// Totals has one entry for each column that was asked for.
	Totals []totals.Total
}

// Page returns up to count rows from offset on, in some columns of the table.
func (s *Selection) Page(run *engine.Run, columns []int, offset, count int) (*Page, error) {
	rows, err := s.fitting(run, true)
	if err != nil {
		return nil, err
	}
	sums := s.newAdder(columns)
	rows = rows.Map(rows.Header, sums.add)
	if s.sort >= 0 {
		rows = s.sorted(rows.Map(rows.Header, s.keepFirst(offset+count)))
	}
	page, passed := &Page{}, 0
	err = rows.Each(run, engine.InOrder(func(b *engine.Batch) error {
		if from, to := max(offset-passed, 0), min(offset+count-passed, b.Len); from < to {
			page.Rows = append(page.Rows, s.copyRows(b.Slice(from, to), columns)...)
		}
		// A sort has added up all rows before it gives the first.
		if passed += b.Len; s.sort >= 0 && passed >= offset+count {
			return engine.ErrEnough
		}
		return nil
	}))
	if errors.Is(err, engine.ErrEnough) {
		err = nil
	}
	page.Summary = sums.summary()
	return page, err
}

// Peek is [Selection.Page] for a query that neither narrows nor sorts. It reads only the rows that it returns, and so
// gives no totals and no readings.
func (s *Selection) Peek(run *engine.Run, columns []int, offset, count int) (*Page, error) {
	days, err := s.table.Days(run)
	if err != nil {
		return nil, err
	}
	page := &Page{}
	for _, day := range days {
		page.Count += day.Rows
	}
	rows, err := s.table.Page(run, int64(offset), count, true)
	for _, texts := range rows {
		row := Row{Extract: texts[len(texts)-1]}
		for _, c := range columns {
			row.Cells = append(row.Cells, Cell{Text: texts[c]})
		}
		page.Rows = append(page.Rows, row)
	}
	return page, err
}

func (s *Selection) copyRows(b *engine.Batch, columns []int) []Row {
	rows := make([]Row, b.Len)
	for i, name := range b.CopyTexts(len(b.Columns) - 1) {
		rows[i].Extract = name
	}
	for _, c := range columns {
		for i, text := range b.CopyTexts(c) {
			cell := Cell{Text: text}
			if s.table.Header[c].HasNotation() {
				cell.Reading = reading(b.Columns[c], i, text)
			}
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	return rows
}

func reading(column engine.Column, row int, text string) (plain string) {
	if _, _, err := scalar.ParseNumber(text, scalar.UnknownMark); errors.Is(err, scalar.ErrAmbiguous) {
		if n, err := column.Number(row, text); err == nil {
			plain = string(n.AppendFixed(nil, n.Scale()))
		}
	} else if _, _, err := scalar.ParseDate(text, scalar.UnknownOrder); errors.Is(err, scalar.ErrAmbiguous) {
		if d, err := column.Date(row, text); err == nil {
			plain = d.String()
		}
	}
	if plain == text {
		return ""
	}
	return plain
}

func (s *Selection) sortKeys(b *engine.Batch) ([]string, error) {
	return orderby.Order{Header: s.table.Header, Columns: []int{s.sort}, Reverse: []bool{s.Descending}, Zone: s.zone}.Keys(b)
}

func (s *Selection) sorted(rows engine.Rows) engine.Rows {
	if s.sort < 0 {
		return rows
	}
	return orderby.Sort(rows, s.sortKeys)
}

// keepFirst drops rows that cannot be among the first n in order, so that an early page sorts few: a batch with n rows
// up to some key rules out every greater key.
func (s *Selection) keepFirst(n int) func(*engine.Batch) error {
	var mu sync.Mutex
	var shared string // no key is empty
	return func(b *engine.Batch) error {
		keys, err := s.sortKeys(b)
		if err != nil {
			return err
		}
		mu.Lock()
		bound := shared
		mu.Unlock()
		rows := slices.DeleteFunc(engine.Sequence(b.Arena, 0, b.Len), func(row int32) bool { return bound != "" && keys[row] > bound })
		if len(rows) > n {
			slices.SortStableFunc(rows, func(x, y int32) int { return strings.Compare(keys[x], keys[y]) })
			rows = rows[:n]
			mu.Lock()
			if last := keys[rows[n-1]]; shared == "" || last < shared {
				shared = strings.Clone(last)
			}
			mu.Unlock()
		}
		b.Keep(rows)
		return nil
	}
}

var idName = regexp.MustCompile(`(^|[^\pL])(?i:id)$|\p{Ll}I[Dd]$`)

// IsID reports whether a column is named like "Ad ID", "ad_id" or "adId", so that its sum means nothing.
func IsID(name string) bool { return idName.MatchString(name) }

// adder adds up those of some columns whose sum means something.
type adder struct {
	columns, summed []int
	sums            *totals.Sums
}

func (s *Selection) newAdder(columns []int) *adder {
	header := s.table.Header
	summed := slices.DeleteFunc(slices.Clone(columns), func(c int) bool {
		return c == s.by || slices.Contains(s.table.Keys, header[c].Name) || IsID(header[c].Name)
	})
	return &adder{columns, summed, totals.New(header.Pick(summed))}
}

func (a *adder) add(b *engine.Batch) error {
	picked := *b
	picked.Pick(a.summed)
	a.sums.Add(&picked)
	return nil
}

func (a *adder) summary() Summary {
	s := Summary{a.sums.Rows(), make([]totals.Total, len(a.columns))}
	next := 0
	for i, c := range a.columns {
		if next < len(a.summed) && a.summed[next] == c {
			if total := a.sums.Of(next); total.Type.IsNumber() && total.Type.Unit != "%" {
				s.Totals[i] = total
			}
			next++
		}
	}
	return s
}
