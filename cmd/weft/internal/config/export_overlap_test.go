package config

import (
	"fmt"
	"math/rand/v2"
	"slices"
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

func TestTheIndexFindsWhatComparingEachPairFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "1", "-", "/", "2026-01-31", "{date}", "{extract}", "{time}", "060000"}
	for range 200 {
		index := placeIndex{map[clue][]int{}, map[clue][]int{}}
		var places [][]*fileName
		for number := range 20 {
			text := []string{"", "", "", anyValue, "a" + anyValue}[random.IntN(5)]
			for range 1 + random.IntN(3) {
				text += pieces[random.IntN(len(pieces))]
			}
			own := splitPlace(text)
			places = append(places, own)
			want := slices.IndexFunc(places, func(other []*fileName) bool { return mayOverlap(other, own) })
			if got := index.add(number, own, func(i int) bool { return mayOverlap(places[i], own) }); got != want {
				t.Fatalf("%q overlaps number %d first, and not %d", text, want, got)
			}
		}
	}
}

// Every command reads weft.toml, so work for each pair of exports would slow down a project with many clients.
func TestAnExportIsComparedWithFewOthers(t *testing.T) {
	const streams = 500
	for _, form := range []string{"out/%s/{date}.csv", "out/{date}/%s/{time}.csv", "{date}_%s.csv", "{date}_%s_{time}.csv"} {
		index, compared := placeIndex{map[clue][]int{}, map[clue][]int{}}, 0
		for i := range streams {
			name := fmt.Sprintf("%c%c", 'a'+i/26, 'a'+i%26)
			index.add(i, splitPlace(fmt.Sprintf(form, name)), func(int) bool { compared++; return false })
		}
		if compared > streams {
			t.Errorf("%s: %d pairs were compared", form, compared)
		}
	}
}
