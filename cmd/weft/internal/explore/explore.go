// Package explore answers a reader's questions about a stored table: which rows fit a search and a filter, in what
// order, and what they add up to, in all and by day. Each answer takes one pass over the rows, on every core, and
// nothing is kept between two of them.
package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/internal/scalar"
)

// Query says which rows and columns to show. The zero value shows all.
type Query struct {
	// Find is a text that some cell must contain, in any letter case, and Where a condition that must hold.
	Find, Where string
	// Day, in ISO 8601, keeps the rows of that day in the column By. That defaults to the one by which they are stored.
	Day, By string
	// Sort is the column to order by.
	Sort       string
	Descending bool
	// Columns are those to show.
	Columns []string
}

// Narrows reports whether the query may leave rows out.
func (q Query) Narrows() bool { return q.Find != "" || q.Where != "" || q.Day != "" }

// Selection is a query that has been checked against a table.
type Selection struct {
	Query
	// Shown has the positions of the columns to show.
	Shown []int

	table    *extracts.History
	zone     *time.Location
	filter   *filter
	sort, by int // -1 for none
}

// Select checks a query. It reads no row.
func Select(table *extracts.History, q Query, zone *time.Location) (s *Selection, err error) {
	s = &Selection{Query: q, table: table, zone: zone, sort: -1, by: -1}
	header := table.Header
	for _, name := range q.Columns {
		c, err := header.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(s.Shown, c) {
			s.Shown = append(s.Shown, c)
		}
	}
	if s.Shown == nil {
		s.Shown = engine.Positions(len(header))
	}
	if q.Sort != "" {
		if s.sort, err = header.Find(q.Sort); err != nil {
			return nil, err
		}
	}
	if s.By = cmp.Or(q.By, table.By); s.By != "" {
		if s.by, err = header.Find(s.By); err != nil {
			return nil, err
		}
	}
	if _, ok := scalar.ParsePlainDay(q.Day); q.Day != "" && !ok {
		return nil, fmt.Errorf("%q is not a day; write it as in 2026-01-31", q.Day)
	}
	if q.Day != "" && s.by < 0 {
		return nil, errNoDays
	}
	if q.Where != "" {
		if s.filter, err = newFilter(q.Where, header, zone); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Rows returns the rows that fit, in order and with the chosen columns. With origin, a last column has each row's extract.
func (s *Selection) Rows(run *engine.Run, origin bool) (engine.Rows, error) {
	rows, err := s.fitting(run, origin)
	if err != nil {
		return rows, err
	}
	columns := slices.Clone(s.Shown)
	if origin {
		columns = append(columns, len(s.table.Header))
	}
	return s.sorted(rows).Pick(columns), nil
}

// fitting returns the rows that fit, with all their columns and in their stored order.
func (s *Selection) fitting(run *engine.Run, origin bool) (engine.Rows, error) {
	rows := s.table.Rows(origin)
	switch {
	case s.Day == "":
	case s.By == s.table.By:
		days, err := s.table.Days(run)
		if err != nil {
			return rows, err
		}
		rows = s.table.RowsOf(slices.DeleteFunc(days, func(d history.Day) bool { return d.Day != s.Day }), origin)
	default:
		rows = rows.Map(rows.Header, s.keepDay)
	}
	return s.narrowed(rows), nil
}

// narrowed applies the search and the filter.
func (s *Selection) narrowed(rows engine.Rows) engine.Rows {
	if s.Find != "" {
		rows = rows.Map(rows.Header, newSearch(s.Find, len(s.table.Header)).keep)
	}
	if s.filter != nil {
		rows = s.filter.apply(rows)
	}
	return rows
}
