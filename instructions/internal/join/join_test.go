package join_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// file opens CSV whose lines are set apart by " | ".
func file(t *testing.T, name, lines string) engine.Rows {
	t.Helper()
	f, err := format.OpenReader(name, strings.NewReader(strings.ReplaceAll(lines, " | ", "\n")+"\n"), format.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f.Stream()
}

func TestRules(t *testing.T) {
	const on = `join(streams = "r", keys = "k", `
	for _, c := range []struct {
		name, script, left, right string
		want, wantErr             string // wantErr has parts set apart by "…"
	}{
		{name: "dates of unknown order match their own spelling", script: on + `how = "inner")`,
			left: "k | 03/01/2026", right: "k,v | 03/01/2026,a | 01/25/2026,b", want: "k,v 03/01/2026,a"},
		{name: "the same with the sides swapped", script: on + `how = "inner")`,
			left: "k | 03/01/2026 | 01/25/2026", right: "k,v | 03/01/2026,a | 01/03/2026,b", want: "k,v 03/01/2026,a"},
		{name: "each file has its own date order", script: on + `how = "inner")`,
			left: "k | 03/01/2026 | 25/01/2026", right: "k,v | 03/01/2026,a | 01/03/2026,b | 01/25/2026,c",
			want: "k,v 03/01/2026,b 25/01/2026,c"},
		{name: "left dates of unknown order", script: on + `how = "left", strategy = "partition")`,
			left: "k | 03/01/2026", right: "k,v | 2026-01-03,a", wantErr: "left.csv:2…03/01/2026…date_order"},
		{name: "right dates of unknown order", script: on + `how = "left")`,
			left: "k | 2026-01-03", right: "k,v | 03/01/2026,a", wantErr: "r.csv:2…date_order"},
		{name: "one moment in two zones", script: on + `how = "inner")`,
			left: "k | 2026-01-04T23:00:00Z | 2026-01-05T09:00:00", right: "k,v | 2026-01-05,a | 2026-01-05T10:00:00+02:00,b",
			want: "k,v 2026-01-04T23:00:00Z,a 2026-01-05T09:00:00,b"},
		{name: "currencies are not numbers", script: on + `how = "anti", match = "loose")`,
			left: "k,n | $7,1 | 7.00,2", right: "k,v | €7,a | 7,b", want: "k,n $7,1"},
		{name: "exact keys that need quotes", script: on + `how = "semi", match = "exact")`,
			left: "k,n | \"Zu\u0308rich, CH\",1 | \"Zürich, CH\",2", right: `k,v | "Zürich, CH",a`, want: "k,n Zürich, CH,2"},
		{name: "convert_keys", script: on + `how = "semi", match = "exact", convert_keys = true)`,
			left: "k | Zu\u0308rich | zürich", right: "k | Zürich", want: "k Zu\u0308rich"},
		{name: "a filled key reads as in its own file",
			script: on + `how = "outer", match = "exact")` + "\nconvert({k} = num({k}))",
			left:   "k | 1.500 | 2.5", right: `k,v | 1.250,a | "7,5",b`, want: "k,v 1.5, 2.5, 1250,a 7.5,b"},
		{name: "names are never overwritten", script: on + `how = "left")`,
			left: "k,v,r_v | a,1,2", right: "k,V | a,3", want: "k,v,r_v,r_V_2 a,1,2,3"},
		{name: "shares keep their notation", script: on + `how = "left", prorata = ["a", "b", "c", "d"])`,
			left:  `k,a,b,c,d | x,"2.469,13 €",(0.01),7.5%,-3`,
			right: "k | x | x", want: "k,a,b,c,d x,1.234,57 €,(0.01),3.8%,-2 x,1.234,56 €,0.00,3.7%,-1"},
		{name: "the weight need not be brought", script: on + `how = "left", prorata = "a", prorata_by = "w", columns = "v")`,
			left: "k,a | x,10", right: "k,v,w | x,p,1 | x,q,4", want: "k,a,v x,2,p x,8,q"},
		{name: "a negative weight", script: on + `how = "left", prorata = "a", prorata_by = "w")`,
			left: "k,a | x,10", right: "k,w | x,1 | x,-4", wantErr: "r.csv:3…negative"},
		{name: "several sides split in turn",
			script: `join("outer", streams = ["r", "r"], keys = "k", prorata = "a", right_prefix = ["p", "q"], indicator = "in")`,
			left:   "k,a | x,10 | z,1", right: "k,v | x,1 | x,2",
			want: "k,a,pv,qv,in x,3,1,1,both x,2,1,2,both x,3,2,1,both x,2,2,2,both z,1,,,left"},
		{name: "a repeated left key", script: on + `how = "left", relation = "1:m")`,
			left: "k,n | a,1 | ,2 | ,3 | b,4 | b,5", right: "k | c", wantErr: `left.csv:5…"b" 2 times…left.csv:6`},
		{name: "a relation that holds", script: on + `how = "inner", relation = "1:1")`,
			left: "k | a | b", right: "k,v | a,1 | ,2 | ,3", want: "k,v a,1"},
		{name: "max_rows names the worst key", script: on + `how = "inner", max_rows = 3)`,
			left: "k | b | b", right: "k | a | a | a | b | b", wantErr: `max_rows is 3…"b"`},
		{name: "max_rows counts right rows", script: on + `how = "outer", max_rows = 2)`,
			left: "k | a", right: "k | b | c", wantErr: "3 rows…max_rows is 2"},
		{name: "eight digits among dates",
			script: `join("interval", streams = "r", left_start = "t", right_start = "a", right_stop = "b", include_stop = true)`,
			left:   "t | 2026-01-10T23:59:59 | 2026-01-11", right: "a,b | 20260101,20260110",
			want: "t,a,b 2026-01-10T23:59:59,20260101,20260110"},
		{name: "eight digits among numbers",
			script: `join("interval", streams = "r", left_start = "t", right_start = "a", right_stop = "b", include_stop = true)`,
			left:   "t | 20260110.5 | 20260109.5", right: "a,b | 20260101,20260110", want: "t,a,b 20260109.5,20260101,20260110"},
		{name: "numbers and dates", script: `join("interval", streams = "r", left_start = "t", right_start = "a")`,
			left: "t | 5", right: "a | 2026-01-01", wantErr: "left.csv:2…is a number…r.csv:2…is a date"},
		{name: "a start after its stop",
			script: `join("interval", streams = "r", left_start = "t", right_start = "a", right_stop = "b")`,
			left:   "t | 5", right: "a,b | 9,2", wantErr: "r.csv:2…after its stop"},
		{name: "overlaps break m:1",
			script: `join("interval", streams = "r", left_start = "t", right_start = "a", right_stop = "b", relation = "m:1")`,
			left:   "t | 5", right: "a,b | 1,9 | 2,8", wantErr: "m:1…r.csv:2…r.csv:3"},
		{name: "options that contradict", script: `join("left", keys = "k", left_key = "k", left_start = "k")`,
			left: "k | a", right: "k | a", wantErr: "needs a right side…either keys…for interval joins"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, limits := range allLimits {
				got, err := execute(limits, c.script, file(t, "left.csv", c.left), streams{"r": file(t, "r.csv", c.right)})
				if c.wantErr == "" && (err != nil || got.text() != c.want) {
					t.Fatalf("with %+v got %q and error %v, want %q", limits, got.text(), err, c.want)
				}
				for part := range strings.SplitSeq(c.wantErr, "…") {
					if !strings.Contains(fmt.Sprint(err), part) {
						t.Fatalf("with %+v the error is %v, want %q in it", limits, err, part)
					}
				}
			}
		})
	}
}

func TestBadRightCellNamesItsOwnLine(t *testing.T) {
	_, err := execute(engine.Limits{}, `join("left", streams = "r", keys = "k")`+"\nselect({v} > 0)",
		file(t, "left.csv", "k | a"), streams{"r": file(t, "r.csv", "k,v | b,1 | a,oops")})
	if !strings.Contains(fmt.Sprint(err), "r.csv:3") {
		t.Errorf("the error is %v", err)
	}
}

func TestReport(t *testing.T) {
	got, err := execute(engine.Limits{},
		`join("left", streams = "r", keys = "k", right_select = {v} > 0, right_presorted = true, strategy = "row_by_row")`,
		file(t, "left.csv", "k,n | a,1 | b,2 | ,3 | c,4 | b,5"), streams{"r": file(t, "r.csv", "k,v | a,1 | a,2 | z,3 | c,4 | b,0")})
	want := spec.JoinReport{
		How: "left", With: "r", Keys: []string{"k"}, RowsOut: 6, LeftRepeated: 1, RightDeselected: 1,
		Left:     spec.JoinSide{Rows: 5, Matched: 2, Unmatched: 3, EmptyKeys: 1, Samples: [][]string{{"b"}}},
		Right:    spec.JoinSide{Rows: 5, Matched: 3, Unmatched: 1, Samples: [][]string{{"z"}}},
		Strategy: "partition", Why: "row_by_row cannot apply: the right side is not stored sorted by a key",
		Notes: []string{"r.csv:5: right_presorted is untrue: this row is out of order; the result is not affected"},
	}
	if err != nil || !reflect.DeepEqual(got.report, want) {
		t.Errorf("error %v\ngot  %+v\nwant %+v", err, got.report, want)
	}
}

const hardRows = 200_000

func generate(name string, row func(i int) []string, columns ...string) engine.Rows {
	rows := make([][]string, hardRows)
	for i := range rows {
		rows[i] = row(i)
	}
	return engine.FromRows(name, engine.NewHeader(columns...), rows)
}

func TestSmallLeftReadsFewBlocks(t *testing.T) {
	rows := make([][]string, 100_000)
	for i := range rows {
		rows[i] = []string{fmt.Sprint(i), "some text to give the side a size"}
	}
	right := inBlocks(engine.NewHeader("k", "v"), rows, 1000)
	for strategy, want := range map[string]int64{"prefetch": 0, "partition": 98_000, "row_by_row": 98_000, "auto": 98_000} {
		got, err := execute(engine.Limits{}, fmt.Sprintf(`join("inner", streams = "r", keys = "k", strategy = %q)`, strategy),
			file(t, "left.csv", "k | 77777 | 5"), streams{"r": right})
		if err != nil || len(got.rows) != 2 || got.report.RightUnread != want {
			t.Errorf("%s: error %v, report %+v", strategy, err, got.report)
		}
	}
}

// Each of these would take hours if its time grew with the square of its size.
func TestHardShapesStayNearLinear(t *testing.T) {
	const n = hardRows
	same := generate("same", func(int) []string { return []string{"hot", "1"} }, "k", "v")
	empty := generate("empty", func(int) []string { return []string{"", "1"} }, "k", "v")
	points := generate("points", func(i int) []string { return []string{fmt.Sprint(i * 2)} }, "t")
	nested := generate("nested", func(i int) []string { return []string{fmt.Sprint(n - i), fmt.Sprint(n + i + 1)} }, "a", "b")
	oneLong := generate("oneLong", func(i int) []string {
		return []string{fmt.Sprint(i * 2), fmt.Sprint(max(i*2+1, 2*n*(1-i)))}
	}, "a", "b")
	const interval = `join("interval", streams = "r", left_start = "t", right_start = "a", right_stop = "b"`
	for _, c := range []struct {
		script      string
		left, right engine.Rows
		rows        int
		wantErr     string
	}{
		{`join("semi", streams = "r", keys = "k")`, same, same, n, ""},
		{`join("left", streams = "r", keys = "k", distinct_join = true)`, same, same, n, ""},
		{`join("left", streams = "r", keys = "k", prorata = "v")`, file(t, "one.csv", "k,v | hot,1"), same, n, ""},
		{`join("outer", streams = "r", keys = "k")`, empty, empty, 2 * n, ""},
		{`join("inner", streams = "r", keys = "k")`, same, same, 0, `"hot"`},
		{interval + ")", points, oneLong, 2*n - 1, ""},
		{interval + ", distinct_join = true)", points, nested, n - 1, ""},
		{interval + ")", points, nested, 0, "max_rows"},
	} {
		for _, memory := range []int64{0, 2 << 20} {
			got, err := execute(engine.Limits{Memory: memory}, c.script, c.left, streams{"r": c.right})
			if len(got.rows) != c.rows || (err == nil) != (c.wantErr == "") || !strings.Contains(fmt.Sprint(err), c.wantErr) {
				t.Errorf("%s in %d bytes: %d rows, error %v", c.script, memory, len(got.rows), err)
			}
		}
	}
}
