package instructions

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
)

// Hint ends the error about a name that is no instruction, with what to write instead. Known is the names that
// it could be a misspelling of.
func Hint(name string, known []string) string {
	if lower := strings.ToLower(name); foreignHints.For(lower) != "" && Find(lower) == nil {
		hint := strings.Replace(foreignHints.For(lower), "NAME", lower, 1)
		forAnyone, _, _ := strings.Cut(hint, "; `weft ")
		return phrase.Advice(hint, forAnyone)
	}
	if near, ok := phrase.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return phrase.Advice("`weft help instructions`", "the manual") + " lists those that there are"
}

// foreignHints knows what Adverity, petl, pandas, dplyr and SQL call things.
var foreignHints = diagnostic.Hints{
	{"addfieldx addfields addcolumn assign mutate withcolumn with_columns", "write addfield({New} = value)"},
	{"metaaddfield", "write addfield({New} = meta.date), or meta.stream, .extract, .scheduled, .tags or .source"},
	{"convertx convertall update apply astype", "write convert({Column} = value)"},
	{"replace sub", `write convert({Column} = replace({Column}, "old", "new"))`},
	{"fillna", "write convert({Column} = {Column} ?? value), or filldown(columns)"},
	{"selecteq selectne selectgt selectge selectlt selectle selectx filter where query",
		`write select with a condition, as in select({Column} == "value")`},
	{"selectin selectnotin", `write select({Column} in ["a", "b"])`},
	{"dropna selectnotnone", "write select({Column} is not None)"},
	{"sql", `this program was built without it; its source needs import _ "github.com/weft/weft/instructions/sql"`},
	{"if", "a script has no branches, so keep rows with select(condition), or write addfield({New} = a if condition else b)"},
	{"mergesort", "write append(streams) and then sort(keys)"},
	{"cat union concat stack bind_rows", `write append(["stream"]), which stacks rows by column name`},
	{"recast pivot_table pivot_wider unstack", "write pivot(keys, column, sum({Value}))"},
	{"unpivot pivot_longer", "write melt(keys)"},
	{"merge lookup vlookup leftjoin left_join innerjoin inner_join outerjoin antijoin",
		`write join(how = "left", streams = ["stream"], keys = ["Column"]), with the how that you need`},
	{"groupby group_by agg summarize summarise", `write aggregate(by = ["Column"], {Total} = sum({Value}))`},
	{"sum count avg min max median first last count_distinct",
		"it is an aggregate, as in aggregate({Result} = NAME({Value})); `weft help aggregate` has them all"},
	{"sort_values order_by orderby arrange", "write sort(keys)"},
	{"drop_duplicates unique dedupe", "write distinct(keys)"},
	{"drop drop_columns", "write cutout(columns)"},
	{"limit top", "write head(rows)"},
	{"explode", "write splitdown(column, separator)"},
	{"cumsum", "write sumup({Total} = {Value})"},
	{"assert", "write expect(condition)"},
	{"print", "a script prints nothing; `weft preview SCRIPT INPUT` shows the rows after each step"},
	{"read_csv to_csv fromcsv tocsv", "a script names no files; `weft run SCRIPT INPUT -o OUTPUT` does"},
}
