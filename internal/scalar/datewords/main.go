// Datewords writes the words of dates in the languages of Google Ads, from Unicode's locale data: datewords FILE.
// The data is copied because the library's locales would add megabytes to weft for a few kilobytes of names.
// Thai is left out for its Buddhist years, and Vietnamese and Hebrew because their months are no words of their own.
// Filipino is too: it puts the month first, which weft reads only in English.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-playground/locales"
	"github.com/go-playground/locales/ar"
	"github.com/go-playground/locales/bg"
	"github.com/go-playground/locales/ca"
	"github.com/go-playground/locales/cs"
	"github.com/go-playground/locales/da"
	"github.com/go-playground/locales/de"
	"github.com/go-playground/locales/de_AT"
	"github.com/go-playground/locales/el"
	"github.com/go-playground/locales/en"
	"github.com/go-playground/locales/en_GB"
	"github.com/go-playground/locales/es"
	"github.com/go-playground/locales/es_MX"
	"github.com/go-playground/locales/et"
	"github.com/go-playground/locales/fi"
	"github.com/go-playground/locales/fr"
	"github.com/go-playground/locales/hi"
	"github.com/go-playground/locales/hr"
	"github.com/go-playground/locales/hu"
	"github.com/go-playground/locales/id"
	"github.com/go-playground/locales/it"
	"github.com/go-playground/locales/ja"
	"github.com/go-playground/locales/ko"
	"github.com/go-playground/locales/lt"
	"github.com/go-playground/locales/lv"
	"github.com/go-playground/locales/ms"
	"github.com/go-playground/locales/nb"
	"github.com/go-playground/locales/nl"
	"github.com/go-playground/locales/pl"
	"github.com/go-playground/locales/pt"
	"github.com/go-playground/locales/pt_PT"
	"github.com/go-playground/locales/ro"
	"github.com/go-playground/locales/ru"
	"github.com/go-playground/locales/sk"
	"github.com/go-playground/locales/sl"
	"github.com/go-playground/locales/sr"
	"github.com/go-playground/locales/sr_Latn"
	"github.com/go-playground/locales/sv"
	"github.com/go-playground/locales/tr"
	"github.com/go-playground/locales/uk"
	"github.com/go-playground/locales/zh"
)

var languages = []locales.Translator{
	ar.New(), bg.New(), ca.New(), cs.New(), da.New(), de.New(), de_AT.New(), el.New(), en.New(), en_GB.New(),
	es.New(), es_MX.New(), et.New(), fi.New(), fr.New(), hi.New(), hr.New(), hu.New(),
	id.New(), it.New(), ja.New(), ko.New(), lt.New(), lv.New(), ms.New(), nb.New(), nl.New(), pl.New(), pt.New(),
	pt_PT.New(), ro.New(), ru.New(), sk.New(), sl.New(), sr.New(), sr_Latn.New(), sv.New(), tr.New(), uk.New(),
	zh.New(),
}

func main() {
	// months has, for each name and each way of dotting a date, a bit for each month that it stands for.
	months := map[string]map[string]uint{}
	var lines [13][]string
	for _, language := range languages {
		var own []string
		for month := time.January; month <= time.December; month++ {
			day := time.Date(2026, month, 25, 0, 0, 0, 0, time.UTC)
			for _, name := range []string{language.MonthWide(month), language.MonthAbbreviated(month)} {
				if strings.ContainsFunc(name, unicode.IsDigit) {
					continue
				}
				parts := words(name) // as in "de març"
				name = parts[len(parts)-1]
				if months[name] == nil {
					months[name] = map[string]uint{}
				}
				months[name][dots(language.FmtDateLong(day))] |= 1 << month
				own = append(own, name)
			}
			lines[0] = append(lines[0], fillers(language, day, own)...)
		}
		for weekday := range time.Weekday(7) {
			lines[0] = append(lines[0], words(language.WeekdayWide(weekday)+" "+language.WeekdayAbbreviated(weekday))...)
		}
	}
	for name, byDots := range months {
		meanings := slices.Compact(slices.Sorted(maps.Values(byDots)))
		for dots, bits := range byDots {
			for month := 1; month <= 12; month++ {
				if bits == 1<<month && len(meanings) == 1 {
					lines[month] = append(lines[month], name)
				} else if bits == 1<<month {
					lines[month] = append(lines[month], name+":"+dots)
				}
			}
		}
	}
	var text []byte
	for month, names := range lines {
		slices.Sort(names)
		text = fmt.Appendln(text, month, strings.Join(slices.Compact(names), " "))
	}
	if err := os.WriteFile(os.Args[1], text, 0o666); err != nil {
		log.Fatal(err)
	}
}

// fillers returns the words of a day that are not months.
func fillers(language locales.Translator, day time.Time, months []string) []string {
	all := words(language.FmtDateMedium(day) + " " + language.FmtDateLong(day))
	return slices.DeleteFunc(all, func(word string) bool {
		return slices.ContainsFunc(months, func(month string) bool { return strings.HasSuffix(word, month) })
	})
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// dots says whether a date has a dot after its day, and after its year.
func dots(date string) (which string) {
	if strings.Contains(date, "25.") {
		which += "d"
	}
	if strings.Contains(date, "2026.") {
		which += "y"
	}
	return which
}
