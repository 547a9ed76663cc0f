package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// anyValue stands for the value of split_by in a place. No path holds it.
const anyValue = "\x00"

// checkExportsApart refuses two exports that can be the same file or table, also through a link or on a system that
// ignores letter case. Only the different sheets of one workbook may share it.
func (f *File) checkExportsApart() (problems []error) {
	type placed struct{ stream, place, sheet string }
	var earlier []placed
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		for _, e := range f.Streams[name].Exports {
			own := placed{name, strings.ToLower(f.placeOf(e)), e.Sheet}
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

// mayOverlap reports whether the placeholders of two places can be filled in so that they are the same.
func mayOverlap(a, b string) bool {
	x, y := strings.Split(filepath.ToSlash(a), "/"), strings.Split(filepath.ToSlash(b), "/")
	return slices.EqualFunc(x, y, namesMayOverlap)
}

func namesMayOverlap(a, b string) bool {
	startA, startB := a[:strings.IndexAny(a+"{", "{"+anyValue)], b[:strings.IndexAny(b+"{", "{"+anyValue)]
	if a == b || !strings.HasPrefix(startA, startB) && !strings.HasPrefix(startB, startA) { // as most pairs do
		return a == b
	}
	sampleOf := strings.NewReplacer("{extract}", "0", "{date}", "0001-01-01", "{time}", "000000").Replace
	if x, y := strings.Split(sampleOf(a), anyValue), strings.Split(sampleOf(b), anyValue); len(x) > 1 && len(y) > 1 {
		endA, endB := x[len(x)-1], y[len(y)-1]
		return strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA)
	}
	patternOf := strings.NewReplacer(`\{extract\}`, `\d+`, `\{date\}`, `\d{4}-\d\d-\d\d`, `\{time\}`, `\d{6}`, anyValue, ".+").Replace
	matches := func(name, other string) bool {
		found, _ := regexp.MatchString("^"+patternOf(regexp.QuoteMeta(name))+"$", sampleOf(other))
		return found
	}
	return matches(a, b) || matches(b, a)
}
