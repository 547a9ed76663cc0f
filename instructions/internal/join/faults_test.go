package join_test

import (
	"fmt"
	"strings"
	"testing"
)

// A join that spills works through its keys in the order of their hashes.
func TestTheFirstBadRowIsNamedUnderAnyBudget(t *testing.T) {
	const on = `join(streams = "r", keys = "k", `
	// lines has ten good rows, and then fifty that follow a pattern.
	lines := func(pattern string) string {
		rows := []string{"k,n"}
		for i := range 10 {
			rows = append(rows, fmt.Sprintf("good%d,1", i))
		}
		for i := range 50 {
			rows = append(rows, strings.ReplaceAll(pattern, "#", fmt.Sprint(i)))
		}
		return strings.Join(rows, " | ")
	}
	once, twice := lines("a#,1"), lines("a#,1 | a#,2")
	for _, c := range []struct{ script, left, right, want string }{
		{on + `how = "left", relation = "1:m")`, twice, once, `left.csv:12: relation`},
		{on + `how = "left", relation = "1:m")`, twice, "k,n", `left.csv:12: relation`},
		{on + `how = "left", relation = "m:1")`, once, twice, `r.csv:12: relation`},
		{on + `how = "left", relation = "1:1")`, twice, once + " | a49,2", `r.csv:61: relation`},
		{on + `how = "left", relation = "1:m")`, twice + " | A49,1", once, `left.csv:112: the key "A49"`},
		{on + `how = "left")`, lines("A#,1"), once, `left.csv:12: the key "A0"`},
		{on + `how = "interval", left_start = "n", right_start = "n")`, lines("a#,x"), once, `left.csv:12: column "n"`},
		{on + `how = "left", prorata = "n")`, lines("a#,x"), twice, `left.csv:12: column "n"`},
		{on + `how = "left", prorata = "n", prorata_by = "w")`, once, "k,w" + lines("a#,-1")[3:], `r.csv:12: column "w"`},
		{on + `how = "inner")` + "\naggregate({s} = sum({n}))", lines("a#,x"), twice, `left.csv:12: column "n"`},
	} {
		for _, strategy := range strategies {
			script := strings.Replace(c.script, on, on+`strategy = "`+strategy+`", `, 1)
			for _, limits := range allLimits {
				_, err := execute(limits, script, file(t, "left.csv", c.left), streams{"r": file(t, "r.csv", c.right)})
				if !strings.Contains(fmt.Sprint(err), c.want) {
					t.Errorf("%s with %+v: got %v, want %s", script, limits, err, c.want)
				}
			}
		}
	}
}
