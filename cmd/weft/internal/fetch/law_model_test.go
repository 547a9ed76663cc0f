package fetch_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// model says what a project must hold, from its files alone and with none of weft's code. The project is a chain:
//
//	ads    is fetched, and gets Net = Cost * a factor
//	rates  is fetched
//	blend  is ads joined with the rates that are not tagged bad, and gets Eur = Net * Rate * a factor
//	daily  is blend's Eur by day
//	stack  is the sum of all results of daily
type model struct {
	history string
	undated bool
	ads     []*adsPull
	rates   []*ratesPull
	// The factors in the scripts of ads and blend. One of 0 stands for a script that is broken.
	adsFactor, blendFactor int
}

type adsRow struct {
	day     int
	account string
	cost    int
}

type adsPull struct {
	at        time.Time
	scheduled bool
	number    int
	first     int // of the days that it covers, which are three
	rows      []adsRow
	factor    int // that it was last made with, or 0 if it has failed
}

type ratesPull struct {
	at     time.Time
	number int
	rate   int
	bad    bool
}

// The settings of history that the model knows. All but those with gaps get windows.
const (
	noHistory = ""
	byDate    = `{ by = "Date" }`
	clearGaps = `{ by = "Date", gaps = "clear" }`
	keepGaps  = `{ by = "Date", gaps = "keep" }`
	within    = `{ by = "Date", within = ["Account"] }`
	byKeys    = `{ keys = ["Date", "Account"] }`
	appending = `"append"`
)

func marchDay(day int) string { return fmt.Sprintf("2026-03-%02d", day) }

func (p *adsPull) file() string {
	text := "Date,Account,Cost\n"
	for _, r := range p.rows {
		text += fmt.Sprintf("%s,%s,%d\n", marchDay(r.day), r.account, r.cost)
	}
	return text
}

func (p *ratesPull) file() string {
	return fmt.Sprintf("Account,Rate\nA,%d\nB,%d\n", p.rate, p.rate+1)
}

// completed returns the pulls of ads that count, oldest first.
func (m *model) completed() []*adsPull {
	pulls := slices.DeleteFunc(slices.Clone(m.ads), func(p *adsPull) bool { return p.factor == 0 })
	slices.SortFunc(pulls, func(a, b *adsPull) int { return cmp.Or(a.at.Compare(b.at), a.number-b.number) })
	return pulls
}

func (m *model) replaces(p *adsPull, old adsRow) bool {
	has := func(fits func(adsRow) bool) bool { return slices.ContainsFunc(p.rows, fits) }
	inWindow := p.first <= old.day && old.day < p.first+3
	switch m.history {
	case noHistory:
		return true
	case byDate:
		return inWindow
	case clearGaps:
		return has(func(r adsRow) bool { return r.day <= old.day }) && has(func(r adsRow) bool { return r.day >= old.day })
	case keepGaps:
		return has(func(r adsRow) bool { return r.day == old.day })
	case within:
		return inWindow && has(func(r adsRow) bool { return r.account == old.account })
	case byKeys:
		return has(func(r adsRow) bool { return r.day == old.day && r.account == old.account })
	}
	return false
}

type netRow struct {
	adsRow
	net int
}

// table returns what ads holds as of the i-th completed pull.
func (m *model) table(i int) (rows []netRow) {
	for _, p := range m.completed()[:i+1] {
		rows = slices.DeleteFunc(rows, func(old netRow) bool { return m.replaces(p, old.adsRow) })
		for _, r := range p.rows {
			rows = append(rows, netRow{r, r.cost * p.factor})
		}
	}
	return rows
}

// rate returns that of account A in the result for the i-th pull.
func (m *model) rate(i int) int {
	pulls := m.completed()
	rates := slices.DeleteFunc(slices.Clone(m.rates), func(p *ratesPull) bool { return p.bad })
	slices.SortFunc(rates, func(a, b *ratesPull) int { return a.at.Compare(b.at) })
	rate := rates[0].rate
	for _, r := range rates {
		if m.undated || i == len(pulls)-1 || r.at.Day() <= pulls[i].at.Day() && r.at.Before(pulls[i+1].at) {
			rate = r.rate
		}
	}
	return rate
}

// want returns the rows of a stream for the i-th pull, sorted.
func (m *model) want(stream string, i int) string {
	var lines []string
	byDay, total := map[int]int{}, 0
	for k := range i + 1 {
		if k < i && (stream != "stack" || m.history != noHistory) {
			continue
		}
		for _, r := range m.table(k) {
			rate := m.rate(k) + strings.Index("AB", r.account)
			eur := r.net * rate * m.blendFactor
			byDay[r.day], total = byDay[r.day]+eur, total+eur
			line := fmt.Sprintf("%s,%s,%d,%d", marchDay(r.day), r.account, r.cost, r.net)
			if stream == "blend" {
				line += fmt.Sprintf(",%d,%d", rate, eur)
			}
			lines = append(lines, line)
		}
	}
	switch stream {
	case "stack":
		return fmt.Sprint(total)
	case "daily":
		lines = nil
		for _, day := range slices.Sorted(maps.Keys(byDay)) {
			lines = append(lines, fmt.Sprintf("%s,%d", marchDay(day), byDay[day]))
		}
	}
	return strings.Join(slices.Sorted(slices.Values(lines)), "\n")
}

// sortedRows returns CSV as [model.want] does.
func sortedRows(csv string) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(csv), "\n")[1:])), "\n")
}
