package history

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/weft/weft/internal/engine"
)

// Layer is an extract that has been split by a table's layout.
type Layer struct {
	Extract int
	Header  engine.Header
	Parts   []Part
	Window  Window
	// AllowEmpty lets it clear its window although it has no rows. Otherwise it is taken for an outage and changes
	// nothing, which gives the same history whether it came before the older extracts or failed after them.
	AllowEmpty bool
}

// Gap is a day that a later extract without a window lacks, and on which an older one has rows.
type Gap struct {
	Day          string
	Older, Later int
}

// Lay lays extracts over the table, oldest first.
func (t *Table) Lay(run *engine.Run, layers ...Layer) error {
	firstNew := len(t.Pieces)
	for _, l := range layers {
		pieces := t.piecesOf(l)
		if t.Rule.By == "" {
			t.Pieces = append(t.Pieces, pieces...)
		} else if len(pieces) > 0 || l.AllowEmpty && l.Window.IsSet() {
			t.replaceDays(l, pieces)
		}
		t.Layers++
	}
	if len(t.Rule.Keys) == 0 {
		return nil
	}
	return t.replaceKeys(run, firstNew)
}

func (t *Table) piecesOf(l Layer) []Piece {
	header, rows := t.AddHeader(l.Header), int64(0)
	pieces := make([]Piece, 0, len(l.Parts))
	for at, part := range l.Parts {
		if part.Rows > 0 {
			pieces = append(pieces, Piece{Part: part, Extract: l.Extract, Layer: t.Layers, Header: header, Position: at, FirstRow: rows})
		}
		rows, t.Respelled = rows+int64(part.Rows), t.Respelled || part.Respelled
	}
	return pieces
}

// between returns where the pieces of some days start and end.
func (t *Table) between(w Window) (start, end int) {
	start = sort.Search(len(t.Pieces), func(i int) bool { return t.Pieces[i].Day >= w.From })
	return start, sort.Search(len(t.Pieces), func(i int) bool { return t.Pieces[i].Day > w.To })
}

// RowsIn counts the rows of some days.
func (t *Table) RowsIn(w Window) (rows int64) {
	start, end := t.between(w)
	for _, p := range t.Pieces[start:end] {
		rows += int64(p.Rows)
	}
	return rows
}

func (t *Table) replaceDays(l Layer, pieces []Piece) {
	days, groups := map[string]bool{}, map[string]bool{}
	for _, p := range pieces {
		days[p.Day] = true
		for _, g := range p.Groups {
			groups[g.Key] = true
		}
	}
	reaches := func(g Group) bool { return len(t.Rule.Within) == 0 || groups[g.Key] }
	span := l.Window
	if !span.IsSet() {
		span = Window{pieces[0].Day, pieces[len(pieces)-1].Day}
	}
	start, end := t.between(span)
	var kept []Piece
	for _, p := range t.Pieces[start:end] {
		switch {
		case days[p.Day] || l.Window.IsSet() || t.Rule.Gaps == ClearGaps:
			p.remove(reaches)
		case t.Rule.Gaps != KeepGaps && p.markGap(reaches, l.Extract):
			t.Gaps = append(t.Gaps, Gap{p.Day, p.Extract, l.Extract})
		}
		if p.Rows > 0 {
			kept = append(kept, p)
		}
	}
	kept = append(kept, pieces...)
	slices.SortStableFunc(kept, func(a, b Piece) int { return strings.Compare(a.Day, b.Day) })
	t.Pieces = slices.Replace(t.Pieces, start, end, kept...)
}

// ownGroups returns a copy of the piece's groups. Without [Layout.Within], all its rows are one.
func (p *Piece) ownGroups() []Group {
	if p.Groups == nil {
		return []Group{{Rows: p.Rows}}
	}
	return slices.Clone(p.Groups)
}

func (p *Piece) remove(reached func(Group) bool) {
	p.Groups = slices.DeleteFunc(p.ownGroups(), func(g Group) bool {
		if reached(g) {
			p.Rows, p.Narrowed = p.Rows-g.Rows, true
		}
		return reached(g)
	})
}

func (p *Piece) markGap(reached func(Group) bool, extract int) (marked bool) {
	p.Groups = p.ownGroups()
	for i, g := range p.Groups {
		if reached(g) {
			p.Groups[i].GapIn, marked = extract, true
		}
	}
	return marked
}

func compareGroup(g Group, key string) int { return strings.Compare(g.Key, key) }

// CheckGaps returns an error if the table's rows depend on what a gap means.
func (t *Table) CheckGaps() error {
	for i := range t.Pieces {
		p := &t.Pieces[i]
		for _, g := range p.Groups {
			if g.GapIn != 0 {
				return t.GapError(Gap{p.Day, p.Extract, g.GapIn})
			}
		}
	}
	return nil
}

// GapError explains a gap.
func (t *Table) GapError(g Gap) error {
	return fmt.Errorf(`%s has rows before and after %s but none on that day, for which the earlier %s has some; `+
		`put gaps = "clear" inside the stream's history if such a day was emptied, or gaps = "keep" if it was not asked for`,
		t.Files.Name(g.Later), g.Day, t.Files.Name(g.Older))
}
