package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/scalar"
)

// totalWords are what reports and spreadsheets call a total in English, French, Spanish, Portuguese, Italian,
// German and Dutch.
var totalWords = []string{
	"total", "totals", "totaux", "total général", "totales", "total general", "totais", "total geral",
	"totale", "totali", "totale complessivo", "totale generale",
	"gesamt", "insgesamt", "summe", "gesamtsumme", "gesamtergebnis",
	"totaal", "totalen", "eindtotaal",
}

var wordsForOf = []string{"of", "de", "di", "von", "van"}

// isLabel reports whether a cell reads "Total", "Total: X" or "X total", with or without a last colon.
func isLabel(cell string) bool {
	if len(cell) < len("total") || !mayHoldTotalWord(cell) {
		return false
	}
	if isPlainLabel(cell) {
		return true
	}
	cell = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(cell), ":"))
	space := strings.LastIndexFunc(cell, unicode.IsSpace)
	return space >= 0 && isTotalWord(strings.TrimSpace(cell[space:]))
}

// isPlainLabel reports "Total", "Total: X" and "Total of 12 results", which are names far less often than "X total".
func isPlainLabel(cell string) bool {
	before, _, _ := strings.Cut(cell, ":")
	if isTotalWord(strings.TrimSpace(before)) {
		return true
	}
	words := strings.Fields(cell)
	return len(words) == 4 && isTotalWord(words[0]) && slices.Contains(wordsForOf, words[1]) && isNumber(words[2])
}

// isDashedLabel reports "Total - X". Campaigns are named so too, so it is no label by itself.
func isDashedLabel(cell string) bool {
	word, rest, _ := strings.Cut(cell, " ")
	dash, _, _ := strings.Cut(rest, " ")
	return dash != "" && scalar.IsBlank(dash) && isTotalWord(word)
}

// mayHoldTotalWord turns away most cells at a glance: each of the words has "ot", "mt" or "mm" in it.
func mayHoldTotalWord(cell string) bool {
	const lower = 0x20
	for i := 1; i < len(cell); i++ {
		if a, b := cell[i-1]|lower, cell[i]|lower; b == 't' && (a == 'o' || a == 'm') || a == 'm' && b == 'm' {
			return true
		}
	}
	return false
}

func isTotalWord(text string) bool {
	return slices.ContainsFunc(totalWords, func(word string) bool {
		return len(word) == len(text) && strings.EqualFold(word, text)
	})
}

// label returns the column of the row's first label, or -1.
func (r Row) label() int { return slices.IndexFunc(r.Cells, isLabel) }

func (r Row) hasLabel() bool { return r.label() >= 0 }

func (r Row) hasPlainLabel() bool { return slices.ContainsFunc(r.Cells, isPlainLabel) }

func (r Row) hasDashedLabel() bool { return slices.ContainsFunc(r.Cells, isDashedLabel) }
