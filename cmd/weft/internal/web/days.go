package web

import (
	"net/http"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/diff"
	"github.com/weft/weft/cmd/weft/internal/explore"
	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

const daysPerPage = 366

// daysView is a history's totals by day or, for one day, by the pulls that restated it.
type daysView struct {
	Stream *summary
	form
	// Dates lists the columns that could give the days, unless the history is stored by one.
	Dates []choice
	// Measures are the number columns, one of which may be in the chart.
	Measures []choice
	Chart    *chart
	Days     paged[dayRow]
	Pulls    []pullRow
	Unsummed []error

	measured []int // the position of each measure in a summary
}

type dayRow struct {
	Day, Link string
	Rows      int64
	Totals    []string
}

type pullRow struct {
	explore.Pull
	// Figures are its rows, and then its totals.
	Figures []figure
	// Data leads to its own rows of the day, and Compare to how they differ from those of the pull before it.
	Data, Compare string
}

type figure struct{ Name, Value, Change string }

func (s *site) days(r *http.Request) (*daysView, error) {
	m, table, err := s.openHistory(r)
	if err != nil {
		return nil, err
	}
	v := &daysView{Stream: m, form: newForm(r, table.Header)}
	if table.By == "" {
		if v.By == "" {
			err := s.read(r, readTime, func(run *engine.Run) (err error) {
				v.By, err = explore.DateColumn(run, table)
				return err
			})
			if err != nil {
				return nil, err
			}
			v.values.Set("by", v.By)
		}
		if v.Dates = choices(v.Names, v.By); v.By == "" {
			return v, nil
		}
	}
	return v, s.answer(r, &v.form, table, func(run *engine.Run, selection *explore.Selection) error {
		names := table.Header.Pick(selection.Shown).Names()
		if v.Day != "" {
			pulls, err := selection.Pulls(run)
			if err != nil || len(pulls) > 0 {
				v.listPulls(pulls, names, selection.By)
				return err
			}
		}
		days, err := selection.Days(run)
		if err == nil {
			v.listDays(r, days, names)
		}
		return err
	})
}

// findMeasures notes the columns that have a total in any of some summaries.
func (v *daysView) findMeasures(summaries []explore.Summary, names []string) {
	for c, name := range names {
		var isNumber bool
		var unsummed error
		for _, s := range summaries {
			if s.Totals != nil {
				isNumber = isNumber || s.Totals[c].Type.IsNumber()
				if s.Totals[c].Err != nil {
					unsummed = s.Totals[c].Err
				}
			}
		}
		if isNumber {
			v.measured, v.Measures = append(v.measured, c), append(v.Measures, choice{name, name == v.values.Get("chart")})
		}
		if unsummed != nil {
			v.Unsummed = append(v.Unsummed, unsummed)
		}
	}
}

func (v *daysView) listDays(r *http.Request, days []explore.Day, names []string) {
	summaries := make([]explore.Summary, len(days))
	for i, day := range days {
		summaries[i] = day.Summary
	}
	v.findMeasures(summaries, names)
	slices.Reverse(days)
	page := paginate(r, "page", "day", days, daysPerPage)
	v.Days.Pager = page.Pager

	charted, title := slices.IndexFunc(v.Measures, func(c choice) bool { return c.Chosen }), "Rows"
	if charted >= 0 {
		title = v.Measures[charted].Name
	}
	var values []dayValue
	for _, day := range page.Items {
		row := dayRow{Day: day.Day, Link: v.With("day", day.Day), Rows: day.Count}
		if !v.HasPulls() {
			row.Link = v.Link("history", v.Stream.Name, "day", day.Day)
		}
		for _, c := range v.measured {
			row.Totals = append(row.Totals, showTotal(day.Totals[c]))
		}
		v.Days.Items = append(v.Days.Items, row)
		value := totals.Total{Sum: scalar.NewNumber(day.Count, 0)}
		if charted >= 0 {
			value = day.Totals[v.measured[charted]]
		}
		if day.Day != "" {
			values = append(values, dayValue{day.Day, row.Link, value})
		}
	}
	v.Chart = dayChart(title, values)
}

// HasPulls reports whether the stream's extracts restate its days.
func (v *daysView) HasPulls() bool {
	rule := v.Stream.view.HistoryRule()
	return rule != nil && rule.By != ""
}

// ChartsRows reports whether the chart is of no column.
func (v *daysView) ChartsRows() bool {
	return !slices.ContainsFunc(v.Measures, func(c choice) bool { return c.Chosen })
}

func (v *daysView) listPulls(pulls []explore.Pull, names []string, by string) {
	summaries := make([]explore.Summary, len(pulls))
	for i, pull := range pulls {
		summaries[i] = pull.Summary
	}
	v.findMeasures(summaries, names)
	var last []totals.Total
	for i, pull := range pulls {
		row := pullRow{Pull: pull}
		var now []totals.Total
		if !pull.Freed {
			own := address(pull.Name, pull.Revision)
			row.Data = v.Link("data", own, "by", by, "column", "")
			if last != nil && pull.Changed {
				row.Compare = v.Link("compare", own, "by", by, "column", "", "before", address(pulls[i-1].Name, pulls[i-1].Revision))
			}
			now = []totals.Total{{Sum: scalar.NewNumber(pull.Count, 0)}}
			for _, c := range v.measured {
				total := pull.Totals[c]
				if pull.Count == 0 {
					total.Sum = scalar.NewNumber(0, 0)
				}
				now = append(now, total)
			}
		}
		for k, total := range now {
			f := figure{Name: "Rows", Value: showTotal(total)}
			if k > 0 {
				f.Name = v.Measures[k-1].Name
			}
			if last != nil {
				change, _ := total.Sum.Sub(last[k].Sum) // empty if it has too many digits
				f.Change = diff.Signed(showNumber(change, total.Type.Scale))
			}
			row.Figures = append(row.Figures, f)
		}
		v.Pulls, last = append(v.Pulls, row), now
	}
}
