package dsl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

var tiny = engine.Limits{BatchBytes: 200, Memory: 1 << 10, Workers: 4}

// counting is the rows 1 to 100 in the column n. It can be read only once, like a pipe.
func counting(t *testing.T) engine.Rows {
	rows := make([][]string, 100)
	for i := range rows {
		rows[i] = []string{strconv.Itoa(i + 1), "x"}
	}
	all, read := engine.FromRows("in.csv", engine.NewHeader("n", "word"), rows), false
	return all.Pipe(all.Header, func(run *engine.Run, visit engine.Visit) error {
		if read {
			t.Error("the input was read twice")
		}
		read = true
		return all.Each(run, visit)
	})
}

func runAll(t *testing.T, in engine.Rows, env Env, sources ...string) (rows [][]string, result *Result, err error) {
	run := engine.NewRun(t.Context(), tiny)
	defer run.Close()
	var scripts []*Script
	for i, source := range sources {
		scripts = append(scripts, Parse(fmt.Sprintf("s%d", i+1), source))
	}
	result, err = RunAll((*table.Run)(run), scripts, handle.Of(in), env, func(out table.Stream) (err error) {
		rows, err = engine.Collect(run, handle.Rows(out))
		return err
	})
	return rows, result, err
}

func TestErrorBelongsToItsStatement(t *testing.T) {
	const fine, bad = "select({n} > 0)\n", "select({word} > 0)\n"
	for _, c := range []struct {
		scripts []string
		want    string
	}{
		{[]string{bad + fine + fine}, "s1:1:1"},
		{[]string{fine + bad + fine}, "s1:2:1"},
		{[]string{fine + fine + bad}, "s1:3:1"},
		{[]string{fine + bad, fine}, "s1:2:1"},
		{[]string{fine + fine, bad}, "s2:1:1"},
		{[]string{fine + `select({word} > 0, subtable = "unread")` + "\n" + fine}, "s1:2:1"},
		{[]string{bad + `select(true, subtable = "held")`}, "s1:1:1"},
	} {
		_, _, err := runAll(t, counting(t), Env{}, c.scripts...)
		placed, ok := errors.AsType[*RunError](err)
		if !ok || placed.String() != c.want {
			t.Errorf("%q: got %v, want an error at %s", c.scripts, err, c.want)
		} else if data, ok := placed.Err.(*engine.DataError); !ok || data.Place.String() != "in.csv:2" { //nolint:errorlint // no layer between
			t.Errorf("%q: the cause is %#v", c.scripts, placed.Err)
		}
	}
}

func TestErrorsOfInputAndOutputBelongToNoStatement(t *testing.T) {
	fault := errors.New("disk trouble")
	const source = "select({n} > 0)\nselect(true, subtable = \"s\")\ncut(\"n\")"
	_, _, err := runAll(t, counting(t).Then(func() error { return fault }), Env{}, source, source)
	if err != fault { //nolint:errorlint // it must come back as it is
		t.Errorf("from the input: got %#v", err)
	}
	run := engine.NewRun(t.Context(), tiny)
	defer run.Close()
	_, err = Parse("s", source).Run((*table.Run)(run), handle.Of(counting(t)), Env{}, func(out table.Stream) error {
		return handle.Rows(out).Each(run, func(*engine.Batch) error { return fault })
	})
	if err != fault { //nolint:errorlint // likewise
		t.Errorf("from the output: got %#v", err)
	}
}

func TestRowsAreCountedOncePerStep(t *testing.T) {
	rows, result, err := runAll(t, counting(t), Env{}, `
select({n} > 10)
select({n} > 90, subtable = "top")
select({n} > 95, subtable = "top", into = "unread")
set_tags("a")
select({n} <= 30)`)
	if err != nil || len(rows) != 20 {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
	var got []string
	for _, step := range result.Steps {
		got = append(got, step.String())
	}
	want := []string{
		"s1:2: select: 100 rows in, 90 out",
		`s1:3: select into "top": 90 rows in, 10 out`,
		`s1:4: select into "unread": 10 rows in, 5 out`,
		"s1:5: set_tags",
		"s1:6: select: 90 rows in, 20 out",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestUnfinishedStepsClaimNothing(t *testing.T) {
	_, result, err := runAll(t, counting(t), Env{}, "expect({n} > 0)\nsort('n')\nselect({word} > 0)\nexpect({n} < 0)")
	const want = "[s1:1: expect: 100 rows in, 100 out\n  passed: {n} > 0 " +
		"s1:2: sort: not finished s1:3: select: not finished s1:4: expect: not finished]"
	if got := fmt.Sprint(result.Steps); err == nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLastWordOnATagCounts(t *testing.T) {
	_, result, err := runAll(t, counting(t), Env{},
		"set_tags(['a', 'b', 'c'])\nset_tags(['b', 'd', 'e'], remove = true)", "set_tags('c', true)\nset_tags('d')")
	if got := fmt.Sprint(result.AddedTags, result.RemovedTags); err != nil || got != "[a d] [b c e]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNoRowIsReadOfAFaultyScript(t *testing.T) {
	in := engine.Rows{Header: engine.NewHeader("n"), Each: func(*engine.Run, engine.Visit) error {
		t.Error("the input was read")
		return nil
	}}
	_, _, err := runAll(t, in, Env{}, "select({m} > 1)\nselect({n} >)\ncut('k')\nselect(")
	if faults, _ := errors.AsType[Errors](err); len(faults) != 4 {
		t.Errorf("got %v, want an error for each line", err)
	}
}

func TestOneFaultGivesOneError(t *testing.T) {
	const uses = "\nrename({y} = {x})\naddfield({z} = {y} + {a})\nselect({z} + {a} > 1 and {y})\n" +
		"aggregate(by = 'y', {m} = max({z}) + {y})\nselect({other})"
	for _, value := range []string{"{nope} * 2", "1 +", "[{a}]", "lower()"} {
		_, err := Parse("s", "addfield({x} = "+value+")"+uses).Check(engine.NewHeader("a"), Env{})
		if faults, _ := errors.AsType[Errors](err); len(faults) != 2 || faults[0].Line != 1 || faults[1].Line != 6 {
			t.Errorf("%s: got %v, want an error in the first line and one in the last", value, err)
		}
	}
}

func TestCheckWithUnknownColumns(t *testing.T) {
	if header, err := Parse("s", "cut('anything')").Check(nil, Env{}); header != nil || err != nil {
		t.Errorf("got %v, %v", header, err)
	}
	if _, err := Parse("s", "select({a}, complement = 3)").Check(nil, Env{}); err == nil {
		t.Error("a wrong option passed")
	}
}

func TestParamsAreOptions(t *testing.T) {
	env := Env{Params: map[string]string{"not": "yes", "at": "0", "column": "word"}}
	rows, _, err := runAll(t, counting(t), env,
		"select({n} > 1, complement = params['not'])\naddfield({a} = 7, index = params.at)\ncutout(params.column)")
	if got := fmt.Sprint(rows); err != nil || got != "[[7 1]]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return "select" + strings.Repeat("(", depth) + "true" + strings.Repeat(")", depth)
	}
	if _, err := Compile("s", nested(100)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for source, want := range map[string]string{
		nested(101):                         "100 deep",
		strings.Repeat("#", 1<<20+1):        "1 MiB",
		strings.Repeat("select(\n", 20_000): "never closed",
	} {
		_, err := Compile("s", source)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 20_000 {
			t.Errorf("want a short error with %q, got %.300v", want, err)
		}
	}
}

// FuzzCheck looks for panics in all that comes before a run.
func FuzzCheck(f *testing.F) {
	f.Add("select({a} > 1, subtable = 'x')\naddfield({c} = {a} * 2, index = -1)\nrename({b} = {a}, {a} = {b})")
	f.Add("cut([0, {b}, 'c'], into = None)\nset_tags(['a'], true)\nconvert(col('a') = [1,)")
	for _, instruction := range instructions.All() {
		f.Add(instruction.Example.Script)
	}
	header := engine.NewHeader("a", "b", "Campaign", "Clicks", "Spend", "Date")
	f.Fuzz(func(t *testing.T, source string) {
		_, err := Parse("s", source).Check(header, Env{Catalog: sameColumns(header)})
		if _, ok := errors.AsType[Errors](err); err != nil && (!ok || !strings.HasPrefix(err.Error(), "s:")) {
			t.Errorf("an error without a place: %v", err)
		}
	})
}

// sameColumns is a catalog in which every stream exists, with these columns and no rows.
type sameColumns engine.Header

func (c sameColumns) Choose(string, extracts.Choice) ([]extracts.Chosen, error) { return c.Earlier() }

func (c sameColumns) Earlier() ([]extracts.Chosen, error) {
	return []extracts.Chosen{{Rows: table.FromRows("", engine.Header(c), nil)}}, nil
}

// TestAnyOptionsBind gives each instruction a random choice of its options, with values that fit them or not.
func TestAnyOptionsBind(t *testing.T) {
	header := engine.NewHeader("a", "b", "Match", "Value", "Date", "Currency", "Rate")
	values := []string{
		`"a"`, `"b"`, `""`, `"nope"`, `["a", "b"]`, `["a", "a"]`, `[]`, `0`, `-1`, `99`, `true`, `[true, false]`, `None`,
		`{a}`, `{nope}`, `{a} >`, `sum({a})`, `"(.)"`, `"main"`,
	}
	for _, instruction := range instructions.All() {
		t.Run(instruction.Name, rapid.MakeCheck(func(t *rapid.T) {
			var arguments []string
			for _, o := range instruction.Options() {
				if !o.Required && rapid.IntRange(0, len(instruction.Options())/3).Draw(t, "skip") != 1 {
					continue
				}
				name, fitting := o.Name, values
				if o.IsAssignments() {
					name = rapid.SampledFrom([]string{"{a}", "{new}"}).Draw(t, "column")
				}
				if len(o.Choices) > 0 {
					fitting = strings.Split(`"`+strings.Join(o.Choices, `"|"`)+`"`, "|")
				}
				arguments = append(arguments, name+" = "+rapid.SampledFrom(fitting).Draw(t, name))
			}
			script := Parse("s", instruction.Name+"("+strings.Join(arguments, ", ")+")")
			run := engine.NewRun(t.Context(), tiny)
			defer run.Close()
			in := engine.FromRows("in", header, [][]string{{"1", "x", "", "", "", "", ""}})
			_, err := script.Run((*table.Run)(run), handle.Of(in), Env{Catalog: sameColumns(header)}, func(out table.Stream) error {
				_, err := engine.Collect(run, handle.Rows(out))
				return err
			})
			if err != nil && (!strings.HasPrefix(err.Error(), "s:1:") || strings.Contains(err.Error(), "internal error")) {
				t.Fatalf("%s: %v", script.Source, err)
			}
		}))
	}
}
