package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/diff"
	"github.com/weft/weft/cmd/weft/internal/explore"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// comparedSamples is how many rows of each kind a comparison shows.
const comparedSamples = 50

type compareView struct {
	heading
	form
	// Before is the address of what the extract is compared with.
	Before string
	Keys   []choice
	Keyed  bool
	Report *diff.Report
	Labels []shownCell
	Sums   []comparedTotal
	// Samples come changed first, then added, then removed.
	Samples []comparedRow
}

type comparedTotal struct {
	Column                shownCell
	Before, After, Change string
}

type comparedRow struct {
	Kind  string
	Cells []comparedCell
}

// comparedCell has Old if it has changed.
type comparedCell struct {
	shownCell
	Old *shownCell
}

func (s *site) compare(r *http.Request, h heading) (*compareView, error) {
	if h.Status != extracts.Completed {
		return &compareView{heading: h}, nil
	}
	v := &compareView{heading: h, form: newForm(r, h.Header())}
	after, err := h.Alone()
	if err != nil {
		return nil, err
	}
	if v.Before = strings.TrimSpace(v.values.Get("before")); v.Before == "" {
		if v.Before, err = s.predecessor(h); v.Before == "" {
			return v, err
		}
	}
	keys := v.values["key"]
	v.Keys, v.Keyed = choices(v.Names, keys...), len(keys) > 0
	before, err := s.History(v.Before)
	if v.Problem = err; err != nil {
		return v, nil
	}
	return v, s.answer(r, &v.form, after, func(run *engine.Run, selection *explore.Selection) error {
		earlier, err := explore.Select(before, v.Query, s.Zone)
		if err != nil {
			return err
		}
		old, oldErr := earlier.Rows(run, false)
		rows, err := selection.Rows(run, false)
		if err = cmp.Or(oldErr, err); err != nil {
			return err
		}
		report, err := diff.Compare(run, old, rows, diff.Options{Keys: keys, Samples: comparedSamples})
		if err == nil {
			v.show(report)
		}
		return err
	})
}

// predecessor returns the completed revision before this one, or else the extract before it, or "".
func (s *site) predecessor(h heading) (string, error) {
	view, err := s.Library.View(h.Of)
	if err != nil {
		return "", err
	}
	for revision := h.Revision - 1; revision > 0; revision-- {
		if x, err := view.Extract(h.Number, revision); err == nil && x.Status == extracts.Completed {
			return address(h.Name, revision), nil
		}
	}
	before, err := view.Before(h.Entry)
	if before == nil {
		return "", err
	}
	return address(extracts.Name(h.Of, before.Number), before.Revision), nil
}

func (v *compareView) show(report *diff.Report) {
	v.Report = report
	for _, name := range report.Columns {
		v.Labels = append(v.Labels, showCell(name))
	}
	for _, t := range report.Totals {
		if !explore.IsID(t.Column) {
			v.Sums = append(v.Sums, comparedTotal{showCell(t.Column), grouped(t.Before), grouped(t.After), diff.Signed(grouped(t.Change))})
		}
	}
	for _, sample := range report.Samples {
		row, texts := comparedRow{Kind: "changed"}, sample.After
		if sample.Before == nil {
			row.Kind = "added"
		} else if sample.After == nil {
			row.Kind, texts = "removed", sample.Before
		}
		for c, text := range texts {
			shown := comparedCell{shownCell: showCell(text)}
			if row.Kind == "changed" && sample.Before[c] != text {
				old, now := fromDifference(sample.Before[c], text)
				shown = comparedCell{showCell(now), new(showCell(old))}
			}
			row.Cells = append(row.Cells, shown)
		}
		v.Samples = append(v.Samples, row)
	}
	order := []string{"changed", "added", "removed"}
	slices.SortStableFunc(v.Samples, func(a, b comparedRow) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
}

// fromDifference drops the start of two texts if they would otherwise be cut before they differ.
func fromDifference(a, b string) (string, string) {
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same < maxCellRunes-longCell {
		return a, b
	}
	return "…" + string(x[same-longCell:]), "…" + string(y[same-longCell:])
}

// IsSampled reports whether more rows differ than are shown.
func (v *compareView) IsSampled() bool {
	return v.Report.Added+v.Report.Removed+v.Report.Changed > int64(len(v.Samples))
}
