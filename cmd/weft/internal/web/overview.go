package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/instructions/spec"
)

const (
	// A larger graph would push the list of streams out of sight, and has only its own view.
	maxStreamsInOverviewGraph = 12
	trendLength               = 30
)

type overviewView struct {
	Search string
	// Total and Troubled count all streams, whatever the search.
	Total, Troubled int
	Streams         []overviewRow
	Drawings        []*drawing
	// Problem is an error of the graph. The streams are still listed.
	Problem error
}

type overviewRow struct {
	*summary
	Trend []bar
	// Weakest is the join of the latest extract that matched the least of its left rows, if there is one.
	Weakest *spec.JoinReport
}

func (s *site) overview(r *http.Request) (*overviewView, error) {
	all, problem := s.summaries(r.Context(), s.Library.Names())
	v := &overviewView{Search: r.FormValue("q"), Total: len(all), Problem: problem}
	var troubled, calm []overviewRow
	for _, m := range all {
		row := overviewRow{summary: m}
		if matches(m.Name, v.Search) && m.Err == nil {
			m.Err = row.load()
		}
		if m.troubled() {
			troubled = append(troubled, row)
		} else {
			calm = append(calm, row)
		}
	}
	v.Troubled = len(troubled)
	v.Streams = slices.DeleteFunc(append(troubled, calm...), func(row overviewRow) bool { return !matches(row.Name, v.Search) })
	if graph, err := s.Graph(); err == nil && len(all) <= maxStreamsInOverviewGraph {
		v.Drawings = s.draw(linksOf(graph), graph.Order, all, "")
	}
	return v, nil
}

func (row *overviewRow) load() error {
	if row.Attempt == nil {
		return nil
	}
	recent, err := row.recent(trendLength)
	row.Trend = trend(recent)
	if err != nil || row.Latest == nil {
		return err
	}
	joins, err := row.joins(row.Latest.Number)
	// An anti join is there to find rows without a partner.
	if joins = slices.DeleteFunc(joins, func(join spec.JoinReport) bool { return join.How == "anti" }); len(joins) > 0 {
		row.Weakest = new(slices.MinFunc(joins, func(a, b spec.JoinReport) int {
			return cmp.Compare(rateOf(a.Left), rateOf(b.Left))
		}))
	}
	return err
}

// joins returns the reports of an extract's joins, without those that had no row to match.
func (m *summary) joins(number int) ([]spec.JoinReport, error) {
	x, err := m.view.Extract(number, 0)
	if err != nil {
		return nil, err
	}
	steps, err := project.Steps(&x.Manifest)
	var joins []spec.JoinReport
	for _, step := range steps {
		joins = append(joins, step.Joins...)
	}
	return slices.DeleteFunc(joins, func(join spec.JoinReport) bool { return join.Left.Rows == 0 }), err
}
