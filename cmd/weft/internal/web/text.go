package web

import (
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/phrase"
)

// maxCellRunes keeps a page small whatever its cells hold.
const maxCellRunes = 300

// functions are those that the templates call. None returns markup, so html/template escapes all that they give.
func (s *site) functions() template.FuncMap {
	return template.FuncMap{
		"project": s.name,
		"notices": s.notices,
		"known":   s.isKnown,
		"fold":    fold,
		"zone":    s.Zone.String,
		"date":    s.date,
		"ago":     func(t time.Time) string { return humanize.RelTime(t, s.Now(), "ago", "from now") },
		"bytes":   func(n int64) string { return humanize.Bytes(uint64(n)) },
		"number":  number,
		"count":   count,
		"cell":    cell,
		"key":     phrase.QuoteKey,
		"link":    link,
		"name":    extracts.Name,
		"address": address,
		"verdict": verdict,
		"rate":    rateOf,
		"lines":   func(text string) []string { return strings.Split(strings.TrimRight(text, "\r\n"), "\n") },
		"add":     func(a, b int) int { return a + b },
	}
}

func (s *site) date(t time.Time) string { return t.In(s.Zone).Format("2006-01-02 15:04") }

// number and count take an integer of any size.
func number(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) }

func count(n any, noun string) string { return phrase.Count(reflect.ValueOf(n).Int(), noun) }

// cell cuts a long text, and spells out the characters that would be invisible or reorder their neighbours.
func cell(text string) string { return terminal.Escape(phrase.Shorten(text, maxCellRunes)) }

// folded is a message whose middle is put away if it is long. A traceback has its cause at its end.
type folded struct {
	Head, Middle, Tail string
	Hidden             int
}

func fold(message any) folded {
	const head, tail, longestWhole = 1, 3, 7
	text := strings.TrimRight(fmt.Sprint(message), "\r\n")
	lines := strings.Split(text, "\n")
	if len(lines) <= longestWhole {
		return folded{Head: text}
	}
	end := len(lines) - tail
	return folded{strings.Join(lines[:head], "\n"), strings.Join(lines[head:end], "\n"), strings.Join(lines[end:], "\n"), end - head}
}

// isKnown reports whether a stream, or that of an extract, is still in the project, and so has a page.
func (s *site) isKnown(name string) bool {
	stream, _, _ := strings.Cut(name, "@")
	return s.Streams[stream] != nil || slices.Contains(s.Library.Names(), stream)
}

// link returns the path of a view of a stream or an extract.
func link(view, name string) string { return (&url.URL{Path: "/" + view + "/" + name}).EscapedPath() }

// address names one revision of an extract.
func address(name string, revision int) string { return fmt.Sprintf("%s.%d", name, revision) }

// verdict is the class of a check in the style sheet.
func verdict(check spec.CheckReport) string {
	switch {
	case check.Failed == 0:
		return "completed"
	case check.Action == spec.FailAction:
		return "failed"
	}
	return "warning"
}

// rate is the share of rows that a join matched, in percent.
type rate float64

func rateOf(side spec.JoinSide) rate {
	return rate(100 * float64(side.Matched) / float64(max(side.Rows, 1)))
}

// String never rounds to all or nothing: one unmatched row in a million is worth seeing.
func (r rate) String() string {
	if r > 0 && r < 0.1 {
		return "<0.1%"
	}
	if r < 100 {
		r = min(r, 99.9)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(r)), ".0") + "%"
}

// Width is the rate as a length in SVG.
func (r rate) Width() string { return fmt.Sprintf("%.2f%%", float64(r)) }

// matches reports whether a name has what the user typed in it, in any letter case.
func matches(name, search string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(strings.TrimSpace(search)))
}
