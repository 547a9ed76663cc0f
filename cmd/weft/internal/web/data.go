package web

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/cmd/weft/internal/explore"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

const columnsPerPage = 50

// A table of more bytes than this is added up only if the reader asks, so that it opens at once. Tests lower it.
var maxBytesToAddUp int64 = 1 << 30

// sheet is the rows of an extract or a history that fit a query.
type sheet struct {
	form
	// Table is the address of the rows, and Origins says that they come from several extracts.
	Table   string
	Origins bool
	// ColumnSearch narrows the columns of a wide table.
	ColumnSearch string
	Shown        paged[sheetColumn]
	Records      paged[sheetRow]
	// Single is set in place of Records if one row was asked for.
	Single *singleRow
	// AddedUp says that the columns have their totals, and Unsummed why some cannot have one.
	AddedUp  bool
	Unsummed []error
}

type sheetColumn struct {
	engine.Field
	Label shownCell
	Total string
	// Order is "ascending" or "descending" if the rows are sorted by it, and Resort leads to the next order.
	Order, Resort string

	position int
}

type sheetRow struct {
	Number  int
	Link    string
	Extract string
	Cells   []shownCell
}

type singleRow struct {
	Number int
	Back   string
	Fields []singleField
	From   *extracts.Extract
}

type singleField struct {
	Name []span
	Cell shownCell
	// Trace leads to the statements that made the column, if the row's extract has it.
	Trace string
}

type dataView struct {
	heading
	sheet
}

func (s *site) data(r *http.Request, h heading) (*dataView, error) {
	if h.Status != extracts.Completed {
		return &dataView{heading: h}, nil
	}
	v := &dataView{h, sheet{form: newForm(r, h.Header()), Table: h.Address}}
	table, err := h.Alone()
	if err != nil {
		return nil, err
	}
	return v, s.fillSheet(r, &v.sheet, table)
}

// Sheet is for the templates, which cannot name an embedded field that is not exported.
func (v *sheet) Sheet() *sheet { return v }

type historyView struct {
	Stream *summary
	sheet
}

func (s *site) history(r *http.Request) (*historyView, error) {
	m, table, err := s.openHistory(r)
	if err != nil {
		return nil, err
	}
	v := &historyView{m, sheet{form: newForm(r, table.Header), Table: m.Name, Origins: m.view.HistoryRule() != nil}}
	return v, s.fillSheet(r, &v.sheet, table)
}

func (s *site) fillSheet(r *http.Request, v *sheet, table *extracts.History) error {
	v.ColumnSearch = v.values.Get("q")
	v.AddedUp = v.Narrows() || v.Sort != "" || v.values.Has("totals") || table.Rows(false).Bytes <= maxBytesToAddUp
	return s.answer(r, &v.form, table, func(run *engine.Run, selection *explore.Selection) error {
		load := selection.Peek
		if v.AddedUp {
			load = selection.Page
		}
		if v.values.Has("row") {
			return s.fillSingle(v, table, func(columns []int, offset int) (*explore.Page, error) { return load(run, columns, offset, 1) })
		}
		columns := v.listColumns(r, table.Header, selection.Shown)
		// The number of rows is known only afterwards, so a page past the last takes a second pass.
		start := newPager(r, "page", "row", math.MaxInt32, pageSize).Start
		page, err := load(run, columns, start, pageSize)
		if err != nil {
			return err
		}
		if v.Records.Pager = newPager(r, "page", "row", int(page.Count), pageSize); v.Records.Pager.Start != start {
			if page, err = load(run, columns, v.Records.Pager.Start, pageSize); err != nil {
				return err
			}
		}
		v.listRows(page)
		return nil
	})
}

// listColumns returns the positions of those that are on this page.
func (v *sheet) listColumns(r *http.Request, header engine.Header, chosen []int) (positions []int) {
	var all []sheetColumn
	for _, c := range chosen {
		if matches(header[c].Name, v.ColumnSearch) {
			all = append(all, sheetColumn{Field: header[c], position: c})
		}
	}
	v.Shown = paginate(r, "columns", "column", all, columnsPerPage)
	for i := range v.Shown.Items {
		c := &v.Shown.Items[i]
		c.Label, positions = showCell(c.Name), append(positions, c.position)
		switch {
		case c.Name != v.Sort:
			c.Resort = v.With("sort", c.Name, "desc", "")
		case v.Descending:
			c.Order, c.Resort = "descending", v.With("sort", "", "desc", "")
		default:
			c.Order, c.Resort = "ascending", v.With("desc", "1")
		}
	}
	return positions
}

func (v *sheet) listRows(page *explore.Page) {
	for i, total := range page.Totals {
		if v.Shown.Items[i].Total = showTotal(total); total.Err != nil {
			v.Unsummed = append(v.Unsummed, total.Err)
		}
	}
	for i, row := range page.Rows {
		shown := sheetRow{Number: v.Records.Pager.Start + i + 1, Extract: row.Extract}
		shown.Link = v.With("row", strconv.Itoa(shown.Number))
		for k, from := range row.Cells {
			c := showCell(from.Text)
			if c.Reading = from.Reading; v.Shown.Items[k].Total != "" {
				c.Class = "number"
			}
			shown.Cells = append(shown.Cells, c)
		}
		v.Records.Items = append(v.Records.Items, shown)
	}
}

// fillSingle shows one row with all its columns, and its cells whole.
func (s *site) fillSingle(v *sheet, table *extracts.History, load func(columns []int, offset int) (*explore.Page, error)) error {
	n, err := strconv.ParseInt(v.values.Get("row"), 10, 32)
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not the number of a row", v.values.Get("row"))
	}
	page, err := load(engine.Positions(len(table.Header)), int(n-1))
	if err != nil {
		return err
	}
	if len(page.Rows) == 0 {
		return fmt.Errorf("there is no row %d among %s", n, count(page.Count, "row"))
	}
	row := &singleRow{Number: int(n), Back: v.With("page", strconv.Itoa(int(n-1)/pageSize+1)), From: table.Newest}
	if v.Origins {
		if row.From, err = s.Extract(page.Rows[0].Extract); err != nil {
			return err
		}
	}
	own := row.From.Header()
	for c, cell := range page.Rows[0].Cells {
		field := singleField{Name: spans(v.Names[c]), Cell: shownCell{Spans: spans(cell.Text), Reading: cell.Reading}}
		if own.Exact(v.Names[c]) >= 0 {
			field.Trace = link("columns", address(row.From.Name, row.From.Revision)) + "?name=" + url.QueryEscape(v.Names[c])
		}
		row.Fields = append(row.Fields, field)
	}
	v.Single = row
	return nil
}

// HasTotals reports whether some column on the page has a total.
func (v *sheet) HasTotals() bool {
	return slices.ContainsFunc(v.Shown.Items, func(c sheetColumn) bool { return c.Total != "" })
}

// IsWide reports whether the columns come in pages.
func (v *sheet) IsWide() bool { return len(v.Names) > columnsPerPage }

// Workbook returns where to download the rows, or "" if a sheet cannot hold them.
func (v *sheet) Workbook() string {
	if v.Records.Pager.Total >= excelize.TotalRows {
		return ""
	}
	origin := ""
	if v.Origins {
		origin = "1"
	}
	return link("workbook", v.Table) + v.With("columns", "", "origin", origin)
}
