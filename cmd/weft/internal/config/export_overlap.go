package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// anyValue stands for the value of split_by in a place. No path holds it.
const anyValue = "\x00"

// checkExportsApart refuses two exports that can be the same file or table, also through a link or on a system that
// ignores letter case. Only the different sheets of one workbook may share it.
func (f *File) checkExportsApart() (problems []error) {
	type placed struct {
		stream, sheet string
		place         []*fileName
	}
	var earlier []placed
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		for _, e := range f.Streams[name].Exports {
			own := placed{name, e.Sheet, splitPlace(strings.ToLower(f.placeOf(e)))}
			i := slices.IndexFunc(earlier, func(p placed) bool {
				otherSheet := p.sheet != "" && own.sheet != "" && !strings.EqualFold(p.sheet, own.sheet)
				return !otherSheet && mayOverlap(p.place, own.place)
			})
			switch {
			case i < 0:
			case earlier[i].stream == name:
				problems = append(problems, fmt.Errorf("stream %q has two exports to %s; keep one", name, e))
			case e.Table != "":
				problems = append(problems, fmt.Errorf("the streams %q and %q both export to %s; give each a table of its own, "+
					"or stack them in a computed stream", earlier[i].stream, name, e))
			case earlier[i].sheet+own.sheet != "":
				problems = append(problems, fmt.Errorf("the streams %q and %q would overwrite each other's export; "+
					"give each a sheet of its own", earlier[i].stream, name))
			default:
				problems = append(problems, fmt.Errorf("the streams %q and %q would overwrite each other's export; "+
					`give each a name of its own, as "out/{stream}/{date}.csv" does`, earlier[i].stream, name))
			}
			earlier = append(earlier, own)
		}
	}
	return problems
}

// placeOf returns where an export leads, as far as its environment variables are set.
func (f *File) placeOf(e Export) string {
	place := e.To + " " + e.Table
	if to, err := e.Open(f.dir); err == nil {
		place = to.Place()
	}
	if e.SplitBy == "" {
		return place
	}
	return fill(place, e.Placeholder(), anyValue)
}

// fileName is one of the names in a place. Each pair of exports is compared, so all that takes time is worked out once.
type fileName struct {
	// sample has some value for each placeholder but [anyValue].
	text, sample string
	// start and end are the text before and after all placeholders.
	start, end string
	pattern    func() *regexp.Regexp
}

var (
	samples  = strings.NewReplacer("{extract}", "0", "{date}", "0001-01-01", "{time}", "000000")
	patterns = strings.NewReplacer(`\{extract\}`, `\d+`, `\{date\}`, `\d{4}-\d\d-\d\d`, `\{time\}`, `\d{6}`, anyValue, ".+")
)

func splitPlace(place string) (names []*fileName) {
	for text := range strings.SplitSeq(strings.ToValidUTF8(filepath.ToSlash(place), "?"), "/") {
		names = append(names, &fileName{
			text: text, sample: samples.Replace(text),
			start: text[:strings.IndexAny(text+"{", "{"+anyValue)], end: text[strings.LastIndexAny(text, "}"+anyValue)+1:],
			pattern: sync.OnceValue(func() *regexp.Regexp {
				return regexp.MustCompile("^" + patterns.Replace(regexp.QuoteMeta(text)) + "$")
			}),
		})
	}
	return names
}

// mayOverlap reports whether the placeholders of two places can be filled in so that they are the same.
func mayOverlap(a, b []*fileName) bool { return slices.EqualFunc(a, b, namesMayOverlap) }

func namesMayOverlap(a, b *fileName) bool {
	switch {
	case a.text == b.text:
		return true
	case !strings.HasPrefix(a.start, b.start) && !strings.HasPrefix(b.start, a.start),
		!strings.HasSuffix(a.end, b.end) && !strings.HasSuffix(b.end, a.end):
		return false // as most pairs do
	case strings.Contains(a.text, anyValue) && strings.Contains(b.text, anyValue):
		endA, endB := a.sample[strings.LastIndex(a.sample, anyValue)+1:], b.sample[strings.LastIndex(b.sample, anyValue)+1:]
		return strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA)
	}
	return a.pattern().MatchString(b.sample) || b.pattern().MatchString(a.sample)
}
