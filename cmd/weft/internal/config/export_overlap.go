package config

import (
	"fmt"
	"maps"
	"math"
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
	index := placeIndex{map[clue][]int{}, map[clue][]int{}}
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		for _, e := range f.Streams[name].Exports {
			own := placed{name, strings.ToLower(e.Sheet), splitPlace(strings.ToLower(f.placeOf(e)))}
			i := index.add(len(earlier), own.place, func(i int) bool {
				otherSheet := earlier[i].sheet != "" && own.sheet != "" && earlier[i].sheet != own.sheet
				return !otherSheet && mayOverlap(earlier[i].place, own.place)
			})
			switch {
			case i == len(earlier):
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

// fileName is one of the names in a place.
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
		return false
	case strings.Contains(a.text, anyValue) && strings.Contains(b.text, anyValue):
		endA, endB := a.sample[strings.LastIndex(a.sample, anyValue)+1:], b.sample[strings.LastIndex(b.sample, anyValue)+1:]
		return strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA)
	}
	return a.pattern().MatchString(b.sample) || b.pattern().MatchString(a.sample)
}

// clue is a text from one name of a place. Two places can overlap only if, for each name and kind, the text of one
// begins that of the other. The kinds are a name's start, its end backwards, and what no placeholder gives: its letters.
type clue struct {
	name, kind int
	text       string
}

// placeIndex has the numbers of places by their clues, and by each beginning of those. There may be too many places to
// compare each pair.
type placeIndex struct{ byClue, byBeginning map[clue][]int }

// add returns the lowest number of a place that overlaps this one, or else its own. It tries only those that fit the
// place's rarest clue.
func (x placeIndex) add(number int, place []*fileName, overlaps func(other int) bool) int {
	var candidates [][]int
	fewest := math.MaxInt
	for i, name := range place {
		backwards := []byte(name.end)
		slices.Reverse(backwards)
		fixed, _, _ := strings.Cut(name.sample, anyValue)
		letters := slices.DeleteFunc([]byte(fixed), func(c byte) bool { return c == '-' || '0' <= c && c <= '9' })
		for kind, text := range []string{name.start, string(backwards), string(letters)} {
			whole := clue{i, kind, text}
			fit, count := [][]int{x.byBeginning[whole]}, len(x.byBeginning[whole])
			for length := range len(text) {
				part := clue{i, kind, text[:length]}
				fit, count = append(fit, x.byClue[part]), count+len(x.byClue[part])
				x.byBeginning[part] = append(x.byBeginning[part], number)
			}
			x.byBeginning[whole], x.byClue[whole] = append(x.byBeginning[whole], number), append(x.byClue[whole], number)
			if count < fewest {
				candidates, fewest = fit, count
			}
		}
	}
	for _, others := range candidates {
		if i := slices.IndexFunc(others, overlaps); i >= 0 {
			number = min(number, others[i])
		}
	}
	return number
}
