package layout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// totalWords are what reports and spreadsheets call a total, in the languages that Google Ads exports in.
var totalWords = slices.Sorted(strings.SplitSeq("total|totals|grand total|overall total|subtotal|sum|totaux|total général|totales|"+
	"total general|totais|total geral|totale|totali|totale complessivo|totale generale|gesamt|insgesamt|summe|"+
	"gesamtsumme|gesamtergebnis|zwischensumme|totaal|totalen|eindtotaal|totalt|summa|i alt|yhteensä|kokku|kopā|iš viso|"+
	"łącznie|suma|razem|ogółem|celkem|celkom|celkovo|spolu|összesen|skupaj|ukupno|укупно|общо|итого|всего|усього|"+
	"всього|разом|σύνολο|toplam|jumlah|kabuuan|tổng|tổng cộng|tổng số|รวม|ทั้งหมด|कुल|الإجمالي|إجمالي|المجموع|"+
	`סה"כ|סה״כ|סך הכול|合計|総計|合计|总计|總計|합계|총계|전체`, "|"))

func isTotalWord(text string) bool {
	_, found := slices.BinarySearch(totalWords, strings.TrimSpace(text))
	return found
}

var isAverage = regexp.MustCompile(`(?i)^(average|avg\.?|mean|durchschnitt|mittelwert|moyenne|promedio):?$`).MatchString

// label is how plainly a cell says that its row is a total, as the odds against a row of data saying so.
type label int

const (
	noLabel     label = 1
	weakLabel   label = 30  // "Search total" or "Total - Search", as campaigns and products are also named
	unsureLabel label = 50  // "All time" in place of a date, or a "Total" that rows of data have too
	plainLabel  label = 300 // "Total"
	scopedLabel label = 500 // "Total: Account", "Total (account)" or "Total of 12 results"
)

func labelOf(cell string) label {
	const longest = 200
	if len(cell) > longest || !strings.ContainsFunc(cell, unicode.IsLetter) {
		return noLabel
	}
	cell = strings.TrimRight(strings.ToLower(cell), ":： \u00a0")
	scope, words := strings.IndexAny(cell, ":：("), strings.Fields(cell)
	switch {
	case isTotalWord(cell):
		return plainLabel
	case scope > 0 && isTotalWord(cell[:scope]), len(words) == 4 && isTotalWord(words[0]) && isNumber(words[2]) &&
		slices.Contains([]string{"of", "de", "di", "von", "van"}, words[1]):
		return scopedLabel
	case isTotalWord(words[len(words)-1]), isAverage(cell), len(words) > 2 && isTotalWord(words[0]) && (kindOf(words[1]) == blank || words[1] == "for"):
		return weakLabel
	}
	return noLabel
}

// label returns a row's plainest label and its column.
func (s Shape) label(row Row) (found label, column int) {
	found, first := noLabel, slices.IndexFunc(row.Cells, func(cell string) bool { return !isEmpty(cell) })
	for c, cell := range row.Cells {
		if l := labelOf(cell); l > found {
			found, column = l, c
		}
	}
	if found == noLabel && first >= 0 && first < len(s.kinds) && s.kinds[first] == date &&
		!strings.ContainsAny(row.Cells[first], "0123456789") && kindOf(row.Cells[first]) == word {
		return unsureLabel, first
	}
	return found, column
}

func (r Row) hasLabel() bool {
	return slices.ContainsFunc(r.Cells, func(cell string) bool { return labelOf(cell) != noLabel })
}
