package instructions_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/sql"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

// edgeCase is the arguments of a call, with its results for no rows, one full row and one row of empty cells. Lines are
// set apart by spaces. Each result starts with header.
type edgeCase struct {
	call, header, none, full, empty string
	// anyColumns says that the call names no column that must exist.
	anyColumns bool
	// always is rows that come at the end, whatever the input.
	always string
	// key, if set, takes the place of each Key that is not empty.
	key string
}

var edgeHeader = engine.NewHeader("Day", "Key", "N")

const fullRow = "2026-01-05,a_b,2.50"

var edgeCases = map[string]edgeCase{
	"addfield":      {call: `{X} = {Key} + "!"`, header: "Day,Key,N,X", full: fullRow + ",a_b!", empty: ",,,!"},
	"addrownumbers": {header: "Day,Key,N,row", full: fullRow + ",1", empty: ",,,1", anyColumns: true},
	"aggregate":     {call: `by = "Key", {S} = sum({N}), {C} = count()`, header: "Key,S,C", full: "a_b,2.5,1", empty: ",,1"},
	"append": {call: `"other"`, header: "Day,Key,N,Name", full: fullRow + ",", empty: ",,,",
		always: ",a_b,,x", anyColumns: true},
	"capture":        {call: `"Key", "_(.)", "X"`, header: "Day,Key,N,X", full: fullRow + ",b", empty: ",,,"},
	"conflicts":      {call: `"Key"`, header: "Day,Key,N"},
	"convert":        {call: `{Key} = upper({Key})`, header: "Day,Key,N", full: "2026-01-05,A_B,2.50", empty: ",,"},
	"convertdates":   {call: `"Day", output = "%d.%m."`, header: "Day,Key,N", full: "05.01.,a_b,2.50", empty: ",,"},
	"convertnumbers": {call: `"N"`, header: "Day,Key,N", full: "2026-01-05,a_b,2.5", empty: ",,"},
	"currency":       {call: `"N", "USD", "EUR", "Day", "rates"`, header: "Day,Key,N", full: "2026-01-05,a_b,2", empty: ",,"},
	"cut":            {call: `["N", "Key"]`, header: "N,Key", full: "2.50,a_b", empty: ","},
	"cutout":         {call: `"Key"`, header: "Day,N", full: "2026-01-05,2.50", empty: ","},
	"delta":          {call: `"Key"`, header: "Day,Key,N", full: fullRow, empty: ",,"},
	"distinct":       {call: `"Key", "last"`, header: "Day,Key,N", full: fullRow, empty: ",,"},
	"expect":         {call: `{Key} != "", action = "drop"`, header: "Day,Key,N", full: fullRow},
	"expectheader":   {call: `["Day", "Key", "N"]`, header: "Day,Key,N", full: fullRow, empty: ",,"},
	"explode": {call: `"Key", ["a", "b"]`,
		header: "Day,a,b,N", full: `2026-01-05,1,,2.50 2026-01-05,,"x,",2.50`, empty: ",,,", key: `[{"a": 1}, {"b": "x,"}]`},
	"extendmissing": {call: `["Key", "X"]`, header: "Day,Key,N,X", full: fullRow + ",", empty: ",,,", anyColumns: true},
	"fieldmap":      {call: `{K} = {Key}, {N} = {N} * 2`, header: "K,N", full: "a_b,5", empty: ","},
	"filldates":     {call: `"Day", "Key", stop = "2026-01-06", {N} = 0.5`, header: "Day,Key,N", full: fullRow + " 2026-01-06,a_b,0.5", empty: ",,"},
	"filldown":      {call: `["Key", "N"]`, header: "Day,Key,N", full: fullRow, empty: ",,"},
	"head":          {call: `77`, header: "Day,Key,N", full: fullRow, empty: ",,", anyColumns: true},
	"join": {call: `how = "left", streams = "other", keys = "Key"`, header: "Day,Key,N,Name",
		full: fullRow + ",x", empty: ",,,"},
	"load":    {call: `"other", into = "main"`, header: "Key,Name", always: "a_b,x", anyColumns: true},
	"map":     {call: `"Key", "mapping", "X"`, header: "Day,Key,N,X", full: fullRow + ",y", empty: ",,,"},
	"melt":    {call: `"Key"`, header: "Key,variable,value", full: "a_b,Day,2026-01-05 a_b,N,2.50", empty: ",Day, ,N,"},
	"pivot":   {call: `["Day"], "Key", sum({N})`, none: "Day", full: "Day,a_b 2026-01-05,2.5", empty: "Day,(empty) ,"},
	"rename":  {call: `{K} = {Key}`, header: "Day,K,N", full: fullRow, empty: ",,"},
	"reorder": {call: `"Key"`, header: "Key,Day,N", full: "a_b,2026-01-05,2.50", empty: ",,"},
	"schema": {call: `{N} = "decimal(3)", {Day} = "time", {X} = "boolean", optional = "X", extra = "keep"`,
		header: "N,Day,X,Key", full: "2.500,2026-01-05T00:00:00,,a_b", empty: ",,,"},
	"select":     {call: `{Key} > "a"`, header: "Day,Key,N", full: fullRow},
	"set_tags":   {call: `"seen"`, header: "Day,Key,N", full: fullRow, empty: ",,", anyColumns: true},
	"skipuntil":  {call: `{Key} == "a_b" and {N} > 2`, header: "Day,Key,N", full: fullRow},
	"sort":       {call: `["Key", "N"]`, header: "Day,Key,N", full: fullRow, empty: ",,"},
	"splitdown":  {call: `"Key", "_"`, header: "Day,Key,N", full: "2026-01-05,a,2.50 2026-01-05,b,2.50", empty: ",,"},
	"splitfield": {call: `"Key", "_", ["X", "Y"]`, header: "Day,Key,N,X,Y", full: fullRow + ",a,b", empty: ",,,,"},
	"spread":     {call: `"N", "Day", "Day", true, "D"`, header: "Day,Key,N,D", full: fullRow + ",2026-01-05", empty: ",,,"},
	"sql":        {call: `"SELECT Key, avg(N) AS N FROM main GROUP BY Key"`, header: "Key,N", full: "a_b,2.5", empty: ","},
	"sumup":      {call: `{S} = {N}, by = "Key"`, header: "Day,Key,N,S", full: fullRow + ",2.5", empty: ",,,"},
	"window":     {call: `"Key", "Day", {S} = sum({N}), {R} = rank(), {L} = lag({Key})`, header: "Day,Key,N,S,R,L", full: fullRow + ",2.5,1,", empty: ",,,,1,"},
}

var edgeStreams = map[string]string{
	"other":   "Key,Name\na_b,x\n",
	"mapping": "Match,Value\na_b,y\n",
	"rates":   "Date,Currency,Rate\n2026-01-01,USD,1.25\n2026-01-01,EUR,1\n2026-01-15,USD,1.3\n",
}

func TestEveryInstructionAtTheEdges(t *testing.T) {
	for _, s := range instructions.All() {
		t.Run(s.Name, func(t *testing.T) {
			c, ok := edgeCases[s.Name]
			if !ok {
				t.Fatal("add a row to edgeCases")
			}
			if s == &sql.Spec && !sql.Available {
				t.Skip("needs cgo")
			}
			t.Parallel()
			e := newEdgeRunner(t, s.Name, c.call)
			e.key = c.key
			e.testFewRows(c)
			if !c.anyColumns {
				e.testMissingColumns()
			}
			want := e.testBatchEdges()
			if !s.NoRows && !s.Source {
				e.testSubtables(want)
			}
		})
	}
}

type edgeRunner struct {
	*testing.T
	name, arguments string
	key             string
	env             dsl.Env
}

func newEdgeRunner(t *testing.T, name, arguments string) edgeRunner {
	dir, paths := t.TempDir(), map[string]string{}
	for stream, rows := range edgeStreams {
		paths[stream] = filepath.Join(dir, stream+".csv")
		if err := os.WriteFile(paths[stream], []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	catalog := extracts.Files(paths, format.Settings{}, nil)
	t.Cleanup(func() { catalog.Close() })
	return edgeRunner{T: t, name: name, arguments: arguments, env: dsl.Env{Catalog: catalog}}
}

func (e edgeRunner) call(more string) string {
	return fmt.Sprintf("%s(%s)\n", e.name, strings.Trim(e.arguments+", "+more, ", "))
}

func (e edgeRunner) run(script string, header engine.Header, rows [][]string, limits engine.Limits) (string, error) {
	run := engine.NewRun(e.Context(), limits)
	defer run.Close()
	for _, row := range rows {
		if e.key != "" && len(row) > 1 && row[1] != "" {
			row[1] = e.key
		}
	}
	var out strings.Builder
	write := func(result table.Stream) error { return format.Write(run, &out, "csv", handle.Rows(result)) }
	_, err := dsl.Parse("script.weft", script).Run((*table.Run)(run), table.FromRows("input.csv", header, rows), e.env, write)
	return out.String(), err
}

func (e edgeRunner) expect(what, want, script string, rows [][]string, limits engine.Limits) {
	if got, err := e.run(script, edgeHeader, rows, limits); got != want || err != nil {
		e.Errorf("%s: got\n%.400s%v\nwant\n%.400s", what, got, err, want)
	}
}

func (e edgeRunner) testFewRows(c edgeCase) {
	want := func(rows string) string {
		return strings.Join(strings.Fields(c.header+" "+rows+" "+c.always), "\n") + "\n"
	}
	e.expect("no rows", want(c.none), e.call(""), nil, engine.Limits{})
	e.expect("one row", want(c.full), e.call(""), [][]string{strings.Split(fullRow, ",")}, engine.Limits{})
	e.expect("empty cells", want(c.empty), e.call(""), [][]string{{"", "", ""}}, engine.Limits{})
}

// testMissingColumns wants an error of the script, which only sql may leave until it runs.
func (e edgeRunner) testMissingColumns() {
	_, err := e.run(e.call(""), engine.NewHeader("Other"), [][]string{{"1"}}, engine.Limits{})
	if _, checked := errors.AsType[dsl.Errors](err); err == nil || !checked && e.name != sql.Spec.Name {
		e.Errorf("missing columns: got %v", err)
	}
}

// manyRows has long runs of empty cells, and cells that need quotes.
func manyRows() [][]string {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([][]string, 600)
	for i := range rows {
		rows[i] = []string{fmt.Sprintf("2026-01-%02d", 1+random.IntN(28)), "", ""}
		if i%100 >= 30 {
			rows[i][1] = []string{"a_b", "", "c", "é_\"x\",\n_y", fmt.Sprint("key_", random.IntN(40))}[random.IntN(5)]
			rows[i][2] = fmt.Sprintf("%d.%d", random.IntN(4), random.IntN(100))
		}
	}
	return rows
}

var tinyBatches = []engine.Limits{
	{BatchBytes: 1, Workers: 4},
	{BatchBytes: 700, Workers: 3, Memory: 1},
}

func (e edgeRunner) testBatchEdges() (want string) {
	want, err := e.run(e.call(""), edgeHeader, manyRows(), engine.Limits{Workers: 1})
	if err != nil {
		e.Fatal(err)
	}
	for _, limits := range tinyBatches {
		e.expect(fmt.Sprintf("%+v", limits), want, e.call(""), manyRows(), limits)
	}
	return want
}

func (e edgeRunner) testSubtables(want string) {
	const copyIn, copyBack = "select(true, subtable = \"s\")\nhead(0)\n", `select(true, subtable = "s", into = "main")`
	onSubtable := e.call(`subtable = "s"`)
	e.expect("new subtable", want, onSubtable+copyBack, manyRows(), tinyBatches[1])
	e.expect("existing subtable", want, copyIn+onSubtable+copyBack, manyRows(), tinyBatches[1])
	untouched, _ := e.run("", edgeHeader, manyRows(), engine.Limits{})
	e.expect("the extract beside a subtable", untouched, onSubtable, manyRows(), tinyBatches[1])
}
