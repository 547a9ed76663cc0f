package web

import (
	"strings"

	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// longCell is the most bytes that are shown on one line.
const longCell = 48

// span is a piece of a cell. A Control is a character that would be invisible or reorder its neighbours. It is spelled
// out and marked, so that it differs from a cell that holds that spelling.
type span struct {
	Text           string
	Control, Break bool
}

func spans(text string) (all []span) {
	if terminal.Escape(text) == text {
		return []span{{Text: text}}
	}
	start := 0
	for at, r := range text {
		spelled := terminal.Escape(string(r))
		if spelled == string(r) {
			continue
		}
		if r == '\n' {
			spelled = "↵"
		}
		all = append(all, span{Text: text[start:at]}, span{spelled, true, r == '\n'})
		start = at + len(string(r))
	}
	return append(all, span{Text: text[start:]})
}

// shownCell is a cell in a table.
type shownCell struct {
	Spans []span
	// Reading is what the cell means, if it does not show that.
	Reading string
	// Class is for the style sheet.
	Class string
}

func showCell(text string) shownCell {
	c := shownCell{Spans: spans(phrase.Shorten(text, maxCellRunes))}
	if len(text) > longCell {
		c.Class = "long"
	}
	return c
}

// showTotal gives all of a sum's digits, and as many places as its cells have, and their currency.
func showTotal(t totals.Total) string {
	if t.Type.Unit == "" || t.Sum.IsEmpty() {
		return showNumber(t.Sum, t.Type.Scale)
	}
	return showNumber(t.Sum, t.Type.Scale) + " " + t.Type.Unit
}

func showNumber(n scalar.Number, places int) string {
	if n.IsEmpty() {
		return ""
	}
	return grouped(string(n.AppendFixed(nil, max(places, n.Trim().Scale()))))
}

// grouped puts commas between the thousands of a plain number.
func grouped(plain string) string {
	whole, _, _ := strings.Cut(plain, ".")
	for at := len(whole) - 3; at > 0 && scalar.IsDigit(plain[at-1]); at -= 3 {
		plain = plain[:at] + "," + plain[at:]
	}
	return plain
}
