package xlsx

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/format/numeral"
)

// numberFormat is as much of a cell's format as bears on its value. A format never hides or rounds a digit.
type numberFormat struct {
	day, clock, elapsed bool
	zeros               numeral.Digits // the digits that are shown even if they are 0
}

func (f numberFormat) isTime() bool { return f.day || f.clock || f.elapsed }

// builtInFormat returns a format that workbooks refer to by number alone. Those from 27 to 36 and from 50 to 58 are
// Chinese, Japanese or Korean, and those from 59 on are Thai. Some are a time in one language and a day in another.
// They count as days, since a value below 1 is read as a time in any case.
func builtInFormat(id int) numberFormat {
	within := func(first, last int) bool { return id >= first && id <= last }
	switch {
	case id == 2 || id == 4 || within(7, 8) || within(39, 40) || within(43, 44) || id == 60 || id == 62:
		return numberFormat{zeros: numeral.Digits{Whole: 1, Places: 2}}
	case id == 22 || id == 77:
		return numberFormat{day: true, clock: true}
	case within(18, 21) || within(32, 33) || id == 45 || id == 47 || within(75, 76) || id == 78 || id == 80:
		return numberFormat{clock: true}
	case id == 46 || id == 79:
		return numberFormat{elapsed: true}
	case within(14, 17) || within(27, 36) || within(50, 58) || within(71, 74) || id == 81:
		return numberFormat{day: true}
	}
	return numberFormat{}
}

// readStyles notes the number format of each style that cells can have.
func (w *workbook) readStyles(s *scanner) error {
	const mostCodes = 10_000 // Excel allows about 250
	w.customFormats = map[int]numberFormat{}
	parsed := map[string]numberFormat{}
	for s.nextWithin(1) {
		// Elements of the same names in other lists are for conditional formats and named styles.
		list := strings.Clone(s.name)
		for s.nextWithin(2) {
			id, _ := strconv.Atoi(s.attribute("numFmtId"))
			switch {
			case list == "numFmts" && s.name == "numFmt":
				code := s.attribute("formatCode")
				if _, ok := parsed[code]; !ok {
					parsed[code] = parseFormat(code)
				}
				if w.customFormats[id] = parsed[code]; len(parsed) > mostCodes {
					return limitError("it has over 10,000 number formats")
				}
			case list == "cellXfs" && s.name == "xf":
				w.styles = append(w.styles, id)
			}
		}
	}
	return nil
}

func (w *workbook) formatOf(style int) numberFormat {
	if style < 0 || style >= len(w.styles) {
		return numberFormat{}
	}
	if custom, ok := w.customFormats[w.styles[style]]; ok {
		return custom
	}
	return builtInFormat(w.styles[style])
}

// formatToken matches one part of a format code in lower case. Its group holds the part only if that stands for
// some of the value.
var formatToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		literal = `"[^"]*"?|[\\_*].|general|standard|am/pm|a/p`
		value   = `\[(?:h+|m+|s+)\](?:[.,]0+)?|(?::s+|ss)[.,]0+|e[+-]|\.[0#?]+|yy|[0#?%/;ydmhs]`
		note    = `\[[^]]*\]?` // a color, a condition, a currency or a language
	)
	return regexp.MustCompile(literal + "|(" + value + ")|" + note)
})

// parseFormat reads the first section of a code that shows the value.
func parseFormat(code string) numberFormat {
	const longestCode = 255
	var f numberFormat
	var year, month, digits, scaled bool
	for _, match := range formatToken().FindAllStringSubmatch(strings.ToLower(code[:min(len(code), longestCode)]), -1) {
		part := match[1]
		if part == ";" && (digits || month || f.isTime()) {
			break
		}
		switch part {
		case "", ";":
		case "yy":
			year, f.day = true, true
		case "y", "d":
			f.day = true
		case "m":
			month = true
		case "%", "/", "e+", "e-":
			scaled = true
		case "#", "?":
			digits = true
		case "0":
			digits = true
			f.zeros.Whole++
		default:
			if part[0] == '.' {
				digits, f.zeros.Places = true, strings.Count(part, "0")
			} else {
				f.clock, f.elapsed = true, f.elapsed || part[0] == '['
			}
		}
	}
	switch {
	case year:
		f.zeros = numeral.Digits{}
	case digits && scaled:
		return numberFormat{}
	case digits:
		// Any letters are a unit that lacks its quotes, as in 0.00 USD.
		return numberFormat{zeros: f.zeros}
	}
	f.day = f.day || month && !f.clock
	return f
}
