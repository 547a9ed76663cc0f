package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichNamesMayOverlap(t *testing.T) {
	for pair, want := range map[string]bool{
		"out/{date}_a.csv out/2026-01-31_a.csv": true, "out/{date}_a.csv out/{date}_b.csv": false,
		"{date}_a_{time} {date}_b_{time}": false, "a{extract}.csv a1{extract}.csv": true, "a/b a/b/c": false,
		"out/*.csv out/{date}_a.csv": true, "out/a*.csv out/*b.csv": true, "out/*a.csv out/*b.csv": false,
	} {
		a, b, _ := strings.Cut(strings.ReplaceAll(pair, "*", anyValue), " ")
		if mayOverlap(splitPlace(a), splitPlace(b)) != want || mayOverlap(splitPlace(b), splitPlace(a)) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

// Every command reads weft.toml, so work for each pair of exports would slow down a project with many clients.
func TestComparingExportsAllocatesNothingForAPair(t *testing.T) {
	const streams = 400
	f := &File{Streams: map[string]*Stream{}}
	for i := range streams {
		s := new(Stream)
		_ = s.Exports.UnmarshalText(fmt.Appendf(nil, "out/{date}_c%d.csv", i))
		f.Streams[fmt.Sprint("c", i)] = s
	}
	var problems []error
	if allocations := testing.AllocsPerRun(1, func() { problems = f.checkExportsApart() }); allocations > streams*streams/2 || problems != nil {
		t.Errorf("%v allocations, and the problems %v", allocations, problems)
	}
}
