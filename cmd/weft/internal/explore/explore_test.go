package explore

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/scalar"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// historyOf lays pulls over each other by their column Date.
func historyOf(t testing.TB, pulls ...string) *extracts.History {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "weft.toml"), []byte("[streams.ads]\nhistory = { by = 'Date' }"), 0o644))
	p, err := project.Open(dir)
	must(t, err)
	for i, pull := range pulls {
		at := time.Date(2026, 6, 1+i, 0, 0, 0, 0, time.UTC)
		_, err := fetch.Run(t.Context(), p, fetch.Request{Stream: "ads", File: "pull.csv", Input: strings.NewReader(pull), At: at})
		must(t, err)
	}
	h, err := p.History("ads")
	must(t, err)
	return h
}

func pageOf(t testing.TB, h *extracts.History, q Query, offset, count int) (*Page, error) {
	run := engine.NewRun(t.Context(), engine.Limits{Workers: 3})
	defer run.Close()
	s, err := Select(h, q, time.UTC)
	if err != nil {
		return nil, err
	}
	return s.Page(run, s.Shown, offset, count)
}

func TestPagesAgreeWithPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"Brand", "brand, AT", `say "AT"`, "two\nlines", "ÄRGER", "ärger at", "", "Zone[@]"}
	var rows [][]string
	for i := range 3000 {
		rows = append(rows, []string{
			fmt.Sprintf("2026-01-%02d", 1+i/300), names[random.IntN(len(names))], strconv.Itoa(random.IntN(60) - 10), strconv.Itoa(i),
		})
	}
	var text strings.Builder
	must(t, csv.NewWriter(&text).WriteAll(append([][]string{{"Date", "Name", "Clicks", "N"}}, rows...)))
	h := historyOf(t, text.String())
	clicks := func(row []string) int { n, _ := strconv.Atoi(row[2]); return n }

	for range 200 {
		finds := []string{"", "", "BRAND", "d, a", `"at`, "o\nl", "Ärger", "d,1", "e[@", "e{`", "01-03", "ads@"}
		q, least := Query{Find: finds[random.IntN(len(finds))]}, random.IntN(60)-20
		// A long filter gets its batches in pieces.
		q.Where = fmt.Sprintf("{Clicks}%s >= %d", strings.Repeat(" + 0", random.IntN(2)*90), least) + strings.Repeat(" ", 1500)
		if random.IntN(4) == 0 {
			q.Day = "2026-01-04"
		}
		want := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool {
			has := func(cell string) bool { return strings.Contains(strings.ToLower(cell), strings.ToLower(q.Find)) }
			return !slices.ContainsFunc(row, has) || clicks(row) < least || q.Day != "" && row[0] != q.Day
		})
		if sign := random.IntN(3) - 1; sign != 0 {
			q.Sort, q.Descending = "Clicks", sign < 0
			slices.SortStableFunc(want, func(a, b []string) int { return sign * cmp.Compare(clicks(a), clicks(b)) })
		}
		sum, offset := 0, random.IntN(3)*random.IntN(200)
		for _, row := range want {
			sum += clicks(row)
		}
		page, err := pageOf(t, h, q, offset, 20)
		must(t, err)
		if page.Count != int64(len(want)) || len(want) > 0 && page.Totals[2].Sum.String() != strconv.Itoa(sum) {
			t.Fatalf("%+v: %d rows add up to %s, want %d and %d", q, page.Count, page.Totals[2].Sum, len(want), sum)
		}
		want = want[min(offset, len(want)):min(offset+20, len(want))]
		same := func(got Row, want []string) bool {
			return slices.EqualFunc(got.Cells, want, func(c Cell, text string) bool { return c.Text == text })
		}
		if !slices.EqualFunc(page.Rows, want, same) {
			t.Fatalf("%+v from %d:\n%v, want\n%v", q, offset, page.Rows, want)
		}
	}
}

func TestFoldAgreesWithScalar(t *testing.T) {
	for r := range rune(0x250) {
		for _, text := range []string{string(r), "ABCDEFG" + string(r) + "Z"} {
			if want, _ := scalar.AppendFolded(nil, text); string(fold(nil, text)) != string(want) {
				t.Errorf("%q folds to %q, want %q", text, fold(nil, text), want)
			}
		}
	}
}

func TestFilterIsOneBoundedCondition(t *testing.T) {
	h := historyOf(t, "Date,Name,Long\n2026-01-01,a b,"+strings.Repeat("x", 1<<20)+"\n")
	for where, want := range map[string]string{
		`true) load("secrets"`:                       "filter:1:",
		"true\nsql(\"select 1\")":                    "filter:",
		`load("secrets")`:                            "load",
		`meta.source != ""`:                          "sees only its row",
		`len({Name}) + 1`:                            "condition",
		`{Name} > 1`:                                 "ads@1:2",
		`len(repeat({Name}, 9999)) > 0`:              "cannot use repeat",
		`{Name}.replace("a", "aa") == ""`:            "cannot use replace",
		`({Name} | repeat(9)) == ""`:                 "cannot use repeat",
		`let a = {Name} + {Name}; a + a == ""`:       "cannot use let",
		`any(split({Name}), any([1, 2], it > 1))`:    "inside another function",
		strings.Repeat("true or ", 300) + "true":     "may have 2000 bytes",
		`"" == ""` + strings.Repeat(" + {Long}", 50): "too much memory",
		strings.Repeat("0 < (", 30) + "1" + strings.Repeat(" < 2 ? 1 : 0) ", 30): "too many operations",
	} {
		if _, err := pageOf(t, h, Query{Where: where}, 0, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.300v, want an error with %q", where, err, want)
		}
	}
	page, err := pageOf(t, h, Query{Where: `any(split({Name}), it == "b") and len({Long}) > 9`}, 0, 1)
	if err != nil || page.Count != 1 {
		t.Errorf("a plain filter gave %v", err)
	}
	for _, name := range slices.Concat(multipliers, loops, spellers) {
		if !expression.IsBuiltIn(name) {
			t.Errorf("there is no function %s", name)
		}
	}
}

func TestIsID(t *testing.T) {
	for name, want := range map[string]bool{"id": true, "Ad ID": true, "ad_id": true, "adId": true, "Paid": false, "BID": false} {
		if IsID(name) != want {
			t.Errorf("IsID(%q) = %v", name, !want)
		}
	}
}
