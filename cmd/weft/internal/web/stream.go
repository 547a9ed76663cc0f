package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/agenda"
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
	// Failure is the newest extract, if that failed.
	Failure    *extracts.Extract
	FirstSlots []agenda.Slot
	Neighbours []*drawing
	Unfolded   bool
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
	slots, slotsErr := s.slots(r.Context())
	m := s.summary(r.PathValue("name"), slots)
	if m.Err != nil {
		return nil, m.Err
	}
	v := &streamView{summary: m, Tag: r.FormValue("tag"), Only: extracts.Status(r.FormValue("status"))}
	if err := v.listExtracts(r); err != nil {
		return nil, err
	}
	v.Rows, v.Rates = s.rowChart(v.Extracts.Items), s.rateChart(v.Extracts.Items)
	v.FirstSlots = m.Slots[:min(len(m.Slots), maxSlotsOfStream)]
	var failureErr error
	if m.Attempt != nil && m.Attempt.Status == extracts.Failed {
		v.Failure, failureErr = m.view.Extract(m.Attempt.Number, 0)
	}
	graph, graphErr := s.Graph()
	if graphErr == nil {
		near := slices.DeleteFunc(linksOf(graph), func(l layout.Edge) bool { return l.From != m.Name && l.To != m.Name })
		v.Neighbours, v.Unfolded = s.draw(near, graph.Order, slots, m.Name), len(near) <= maxLinksUnfolded
	}
	v.Problem = cmp.Or(slotsErr, failureErr, graphErr)
	return v, nil
}

func (v *streamView) listExtracts(r *http.Request) error {
	entries, err := v.view.Entries()
	if err != nil {
		return err
	}
	v.Total = len(entries)
	var rows []extractRow
	for _, e := range entries {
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

func (s *site) rowChart(rows []extractRow) *chart {
	if len(rows) == 0 {
		return nil
	}
	var most int64
	for _, row := range rows {
		most = max(most, row.Rows)
	}
	c := newChart("Rows over time", rows, s.Zone, countAxis(most))
	for i, row := range slices.Backward(rows) {
		if row.Status == extracts.Failed {
			c.Failures = append(c.Failures, c.point(i, 0, row, s.caption(row, "failed")))
		} else {
			c.add("rows", c.point(i, float64(row.Rows), row, s.caption(row, count(row.Rows, "row"))))
		}
	}
	return c
}

// rateChart has a line for each join. It knows a join by its right side, because lines move when a script is edited.
func (s *site) rateChart(rows []extractRow) *chart {
	if !anyJoin(rows) {
		return nil
	}
	c := newChart("Left rows matched, by join", rows, s.Zone, percentAxis())
	for i, row := range slices.Backward(rows) {
		seen := map[string]int{}
		for _, join := range row.Joins {
			name, matched := join.With, rateOf(join.Left)
			if seen[name]++; seen[name] > 1 {
				name = fmt.Sprintf("%s (%d)", name, seen[name])
			}
			c.add(name, c.point(i, float64(matched), row, s.caption(row, fmt.Sprintf("%s matched in %s", matched, name))))
		}
	}
	return c
}

func anyJoin(rows []extractRow) bool {
	return slices.ContainsFunc(rows, func(row extractRow) bool { return len(row.Joins) > 0 })
}

func (s *site) caption(row extractRow, value string) string {
	return fmt.Sprintf("%s, %s: %s", row.Name, s.date(row.Date), value)
}
