package join_test

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// This file is a nested-loop join that shares no code with the real one. Its tables have the columns
// k1, k2, start, stop, amount and note.
const (
	startCell = iota + 2
	stopCell
	amountCell
	rowWidth = 6
)

// spellings lists ways to write keys. Those with one "auto" are equal under match = "auto", and likewise "loose".
var spellings = []struct{ text, auto, loose string }{
	{"", "", ""}, {" ", "", ""}, {"--", "", ""},
	{"a", "a", "a"}, {" a ", "a", "a"}, {"A", "A", "a"}, {"b", "b", "b"}, {"b,\"c\"", "bc", "bc"},
	{"7", "7", "7"}, {"007", "007", "7"}, {"7.0", "7.0", "7"}, {"70", "70", "70"}, {"0", "0", "0"},
	{"2026-01-05", "day", "day"}, {"20260105", "day", "day"}, {"05.01.2026", "day", "day"},
	{"Jan 5, 2026", "day", "day"}, {"2026-01-05T00:00:00", "day", "day"}, {"2026-01-05T00:00:01", "time", "time"},
	{"Zürich", "z", "z"}, {"Zu\u0308rich", "z", "z"}, {"ZÜRICH", "Z", "z"},
	{"Zürich, CH", "zc", "zc"}, {"Zu\u0308rich, CH", "zc", "zc"},
	{"9007199254740993", "odd", "odd"}, {"9007199254740992", "even", "even"},
}

type scenario struct {
	how, match, nullKeys, prorata string
	keys                          int
	distinct, weighted            bool
	leftStop, rightStop, include  bool
	left, right                   [][]string
}

func drawScenario(t *rapid.T, how string) scenario {
	pick := func(label string, from ...string) string { return rapid.SampledFrom(from).Draw(t, label) }
	flag := func(label string) bool { return rapid.Bool().Draw(t, label) }
	s := scenario{
		how: how, match: pick("match", "auto", "loose", "exact"), nullKeys: pick("null_keys", "keep", "drop", "match"),
		prorata: pick("prorata", "", "left", "right"), weighted: flag("weighted"), distinct: flag("distinct") && flag("again"),
		keys: rapid.IntRange(1, 2).Draw(t, "keys"),
	}
	if s.byInterval() {
		s.keys = rapid.IntRange(0, 2).Draw(t, "keys")
		s.leftStop, s.rightStop, s.include = flag("left_stop"), flag("right_stop"), flag("include_stop")
	}
	if how == "semi" || how == "anti" {
		s.prorata = ""
	}
	vocabulary := rapid.SliceOfN(rapid.IntRange(0, len(spellings)-1), 1, 6).Draw(t, "vocabulary")
	row := rapid.Custom(func(t *rapid.T) []string {
		key := func() string { return spellings[rapid.SampledFrom(vocabulary).Draw(t, "key")].text }
		orEmpty := func(text string) string {
			return rapid.SampledFrom([]string{text, text, text, text, ""}).Draw(t, "cell")
		}
		start, cents := rapid.IntRange(-3, 9).Draw(t, "start"), rapid.IntRange(0, 2000).Draw(t, "cents")
		return []string{
			key(), key(), orEmpty(strconv.Itoa(start)), orEmpty(strconv.Itoa(start + rapid.IntRange(0, 6).Draw(t, "length"))),
			orEmpty(money(int64(cents))), orEmpty("x,\n\"" + strconv.Itoa(cents)),
		}
	})
	size := rapid.SampledFrom([]int{0, 3, 30}).Draw(t, "size")
	s.left, s.right = rapid.SliceOfN(row, size, 50).Draw(t, "left"), rapid.SliceOfN(row, size, 50).Draw(t, "right")
	return s
}

func money(cents int64) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func cents(cell string) int64 {
	n, _ := strconv.ParseInt(strings.ReplaceAll(cell, ".", ""), 10, 64) // an empty cell is 0
	return n
}

func (s scenario) byInterval() bool { return strings.HasSuffix(s.how, "interval") }

func (s scenario) script(strategy string) string {
	options := fmt.Sprintf(`how = %q, streams = ["r"], match = %q, null_keys = %q, distinct_join = %t, strategy = %q, `+
		`right_prefix = "r_", indicator = "side"`, s.how, s.match, s.nullKeys, s.distinct, strategy)
	for option, given := range map[string]bool{
		`keys = ["k1"]`: s.keys == 1, `keys = ["k1", "k2"]`: s.keys == 2,
		fmt.Sprintf(`left_start = "start", right_start = "start", include_stop = %t`, s.include): s.byInterval(),
		`left_stop = "stop"`: s.leftStop, `right_stop = "stop"`: s.rightStop,
		`prorata = ["amount"]`: s.prorata == "left", `prorata = ["r_amount"]`: s.prorata == "right",
		`prorata_by = "amount"`: s.prorata != "" && s.weighted,
	} {
		if given {
			options += ", " + option
		}
	}
	return "join(" + options + ")"
}

// key returns what a row's key means under a rule, and whether it can match at all.
func (s scenario) key(row []string, rule string) (key string, whole bool) {
	whole = true
	for _, cell := range row[:s.keys] {
		for _, spelling := range spellings {
			if spelling.text == cell {
				meaning := map[string]string{"exact": cell, "auto": spelling.auto, "loose": spelling.loose}[rule]
				key, whole = key+meaning+"|", whole && meaning != ""
			}
		}
	}
	return key, whole || s.nullKeys == "match"
}

func (s scenario) sameKey(a, b []string, rule string) bool {
	keyA, whole := s.key(a, rule)
	keyB, _ := s.key(b, rule)
	return whole && keyA == keyB
}

// holds reports whether a row's interval holds a point.
func (s scenario) holds(row []string, hasStop bool, point float64) bool {
	start, err := strconv.ParseFloat(row[startCell], 64)
	if err != nil {
		start = -99
	}
	stop, err := strconv.ParseFloat(row[stopCell], 64)
	switch {
	case !hasStop:
		return point == start
	case err != nil:
		return point >= start
	}
	return point == start || point > start && (point < stop || s.include && point == stop)
}

func (s scenario) overlaps(left, right []string, rights [][]string) bool {
	for point := -5.0; point < 20 && left[startCell] != ""; point += 0.5 {
		inRight := s.holds(right, true, point)
		if !s.rightStop {
			began := func(row []string) int {
				return int(cents(row[startCell] + map[bool]string{true: "-99"}[row[startCell] == ""]))
			}
			inRight = float64(began(right)) <= point && !slices.ContainsFunc(rights, func(other []string) bool {
				return began(other) > began(right) && float64(began(other)) <= point && s.sameKey(other, right, s.match)
			})
		}
		if inRight && s.holds(left, s.leftStop, point) {
			return true
		}
	}
	return false
}

func (s scenario) partners(left []string, rights [][]string, rule string) (found []int) {
	for i, right := range rights {
		if s.sameKey(left, right, rule) && (!s.byInterval() || s.overlaps(left, right, rights)) {
			found = append(found, i)
		}
	}
	if s.distinct {
		return found[:min(len(found), 1)]
	}
	return found
}

func (s scenario) admitted(rows [][]string, distinct bool) (kept [][]string) {
	for _, row := range rows {
		_, whole := s.key(row, s.match)
		repeated := distinct && slices.ContainsFunc(kept, func(first []string) bool { return s.sameKey(first, row, s.match) })
		if (whole || s.nullKeys != "drop") && !repeated {
			kept = append(kept, row)
		}
	}
	return kept
}

// matchedRights counts the right rows that some left row has for a partner.
func (s scenario) matchedRights() int64 {
	rights, matched := s.admitted(s.right, s.distinct && !s.byInterval()), map[int]bool{}
	for _, left := range s.admitted(s.left, false) {
		for _, r := range s.partners(left, rights, s.match) {
			matched[r] = true
		}
	}
	return int64(len(matched))
}

// want returns the result, or that a near miss must stop the run.
func (s scenario) want() (rows [][]string, nearMiss bool) {
	rights, blank := s.admitted(s.right, s.distinct && !s.byInterval()), make([]string, rowWidth)
	ofLeft, ofRight := map[int][]int{}, map[int][]int{}
	add := func(left, right []string, side string) {
		if s.how == "semi" || s.how == "anti" {
			right = blank[:s.keys]
		}
		rows = append(rows, slices.Concat(left, right[s.keys:], []string{side}))
	}
	for l, left := range s.admitted(s.left, false) {
		partners := s.partners(left, rights, s.match)
		switch {
		case len(partners) == 0 && s.match == "auto" && len(s.partners(left, rights, "loose")) > 0:
			return nil, true
		case len(partners) == 0 && slices.Contains([]string{"left", "outer", "leftinterval", "anti"}, s.how):
			add(left, blank, "left")
		case s.how == "anti":
			continue
		case s.how == "semi":
			partners = partners[:min(len(partners), 1)]
		}
		for _, r := range partners {
			ofLeft[l], ofRight[r] = append(ofLeft[l], len(rows)), append(ofRight[r], len(rows))
			add(left, rights[r], "both")
		}
	}
	for r, right := range rights {
		if ofRight[r] == nil && (s.how == "right" || s.how == "outer") {
			add(slices.Concat(right[:s.keys], blank[s.keys:]), right, "right")
		}
	}
	rightAmount := rowWidth + amountCell - s.keys
	switch s.prorata {
	case "left":
		s.share(rows, ofLeft, amountCell, rightAmount)
	case "right":
		s.share(rows, ofRight, rightAmount, amountCell)
	}
	return rows, false
}

// share rounds exact shares down, and hands out the rest a cent at a time to whoever is owed most.
func (s scenario) share(rows [][]string, groups map[int][]int, column, by int) {
	for _, group := range groups {
		if rows[group[0]][column] == "" {
			continue
		}
		amount, weights, total := cents(rows[group[0]][column]), make([]int64, len(group)), int64(0)
		for i, row := range group {
			weights[i] = cents(rows[row][by])
			total += weights[i]
		}
		if total == 0 || !s.weighted {
			weights, total = slices.Repeat([]int64{1}, len(group)), int64(len(group))
		}
		shares, owed, rest := make([]int64, len(group)), make([]*big.Rat, len(group)), amount
		for i, weight := range weights {
			shares[i], owed[i] = amount*weight/total, big.NewRat(amount*weight%total, total)
			rest -= shares[i]
		}
		for range rest {
			i := slices.Index(owed, slices.MaxFunc(owed, (*big.Rat).Cmp))
			shares[i], owed[i] = shares[i]+1, big.NewRat(-1, 1)
		}
		for i, row := range group {
			rows[row][column] = money(shares[i])
		}
	}
}
