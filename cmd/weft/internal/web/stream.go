package web

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/cmd/weft/internal/web/layout"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
)

const (
	maxSlotsOfStream = 5
	// With more neighbours than this, their graph is folded away at first.
	maxLinksUnfolded = 8
)

type streamView struct {
	*summary
	// Tag and Only filter the extracts, and with them the charts.
	Tag           string
	Only          extracts.Status
	Total, Failed int
	Extracts      paged[extractRow]
	Rows, Rates   *chart
	Tags          map[string]int // how many extracts have each
	FirstSlots    []agenda.Slot
	Neighbours    []*drawing
	Unfolded      bool
	// Problem is an error that does not keep the extracts from being listed.
	Problem error
}

type extractRow struct {
	extracts.Entry
	Name  string
	Joins []spec.JoinReport
	// Err says why the manifest cannot be read.
	Err error
}

func (s *site) stream(r *http.Request) (*streamView, error) {
	name := r.PathValue("name")
	names := []string{name}
	var near []layout.Edge
	var order []string
	if graph, err := s.Graph(); err == nil {
		near = slices.DeleteFunc(linksOf(graph), func(l layout.Edge) bool { return l.From != name && l.To != name })
		order = graph.Order
	}
	for _, l := range near {
		names = append(names, l.From, l.To)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	all, problem := s.summaries(r.Context(), names)
	m := all[slices.Index(names, name)]
	if m.Err != nil {
		return nil, m.Err
	}
	v := &streamView{summary: m, Tag: r.FormValue("tag"), Only: extracts.Status(r.FormValue("status")), Problem: problem}
	if err := v.listExtracts(r); err != nil {
		return nil, err
	}
	if rows := v.Extracts.Items; len(rows) > 0 {
		end := rows[0].Date.In(s.Zone)
		if now := s.Now().In(s.Zone); v.Extracts.Pager.Start == 0 && now.Format(time.DateOnly) > end.Format(time.DateOnly) {
			end = now // so that a stream that has stopped shows it
		}
		v.Rows, v.Rates = s.rowChart(rows, end), s.rateChart(rows, end)
	}
	v.FirstSlots = m.Slots[:min(len(m.Slots), maxSlotsOfStream)]
	v.Neighbours, v.Unfolded = s.draw(near, order, all, name), len(near) <= maxLinksUnfolded
	return v, nil
}

// Destination returns the status of one of the stream's exports.
func (v *streamView) Destination(to fmt.Stringer) string {
	switch {
	case slices.ContainsFunc(v.Items, func(item status.Item) bool { return item.To == to.String() }):
		return string(status.NotExported)
	case v.Latest == nil || v.unchecked:
		return ""
	}
	return "exported"
}

func (v *streamView) listExtracts(r *http.Request) error {
	entries, err := v.view.Entries()
	if err != nil {
		return err
	}
	v.Total, v.Tags = len(entries), map[string]int{}
	var rows []extractRow
	for _, e := range entries {
		for _, tag := range e.Tags {
			v.Tags[tag]++
		}
		if e.Status == extracts.Failed {
			v.Failed++
		}
		if (v.Tag == "" || slices.Contains(e.Tags, v.Tag)) && (v.Only == "" || e.Status == v.Only) {
			rows = append(rows, extractRow{Entry: e, Name: extracts.Name(v.Name, e.Number)})
		}
	}
	v.Extracts = paginate(r, "page", "extract", rows, pageSize)
	for i := range v.Extracts.Items {
		if row := &v.Extracts.Items[i]; row.Status == extracts.Completed {
			row.Joins, row.Err = v.joins(row.Number)
		}
	}
	return nil
}

func (s *site) rowChart(rows []extractRow, end time.Time) *chart {
	var most int64
	for _, row := range rows {
		most = max(most, row.Rows)
	}
	c := countChart("Rows over time", most)
	s.addExtracts(c, rows, end)
	for i, row := range slices.Backward(rows) {
		if row.Status == extracts.Failed {
			c.Failures = append(c.Failures, c.point(i, 0, "failed"))
		} else {
			c.add("rows", c.point(i, float64(row.Rows), count(row.Rows, "row")))
		}
	}
	return c
}

// rateChart has a line for each join. It knows a join by its right side, because lines move when a script is edited.
func (s *site) rateChart(rows []extractRow, end time.Time) *chart {
	if !slices.ContainsFunc(rows, func(row extractRow) bool { return len(row.Joins) > 0 }) {
		return nil
	}
	c := newChart("Left rows matched, by join", 0, 100, 25, func(v float64) string { return rate(v).String() })
	s.addExtracts(c, rows, end)
	for i, row := range slices.Backward(rows) {
		seen := map[string]int{}
		for _, join := range row.Joins {
			name, matched := join.With, rateOf(join.Left)
			if join.How == "anti" {
				name += " (anti join)"
			}
			if seen[name]++; seen[name] > 1 {
				name = fmt.Sprintf("%s (%d)", name, seen[name])
			}
			c.add(name, c.point(i, float64(matched), fmt.Sprintf("%s matched in %s", matched, name)))
		}
	}
	return c
}
