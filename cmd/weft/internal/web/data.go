package web

import (
	"net/http"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/blocks"
)

const columnsPerPage = 50

// routeBrowsing adds the views that read rows.
func (s *site) routeBrowsing(mux *http.ServeMux) {
	mux.Handle("GET /data/{address...}", view(s, "data", s.data))
}

type dataView struct {
	heading
	Search  string
	Shown   paged[dataColumn]
	Records paged[dataRow]
}

type dataColumn struct {
	blocks.Column
	position int
}

type dataRow struct {
	Number int
	Cells  []string
}

func (s *site) data(r *http.Request) (*dataView, error) {
	h, err := s.heading(r, "data")
	if err != nil || h.Status != extracts.Completed {
		return &dataView{heading: h}, err
	}
	v := &dataView{heading: h, Search: r.FormValue("q")}
	var columns []dataColumn
	for i, column := range h.Columns {
		if matches(column.Name, v.Search) {
			columns = append(columns, dataColumn{column, i})
		}
	}
	v.Shown = paginate(r, "columns", "column", columns, columnsPerPage)
	v.Records.Pager = newPager(r, "page", "row", int(h.Rows), pageSize)
	start := v.Records.Pager.Start
	rows, err := h.Page(r.Context(), int64(start), pageSize)
	for i, row := range rows {
		cells := make([]string, len(v.Shown.Items))
		for k, column := range v.Shown.Items {
			cells[k] = cell(row[column.position])
		}
		v.Records.Items = append(v.Records.Items, dataRow{start + i + 1, cells})
	}
	return v, err
}
