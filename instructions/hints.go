package instructions

import (
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
)

// Hint ends the error about a name that is no instruction, with what to write instead. Known is the names that
// it could be a misspelling of.
func Hint(name string, known []string) string {
	if hint, _ := Foreign(name); hint != "" {
		forAnyone, _, _ := strings.Cut(hint, "; `weft ")
		return phrase.Advice(hint, forAnyone)
	}
	return phrase.SuggestOr(name, known, phrase.Advice("`weft help instructions`", "the manual")+" lists those that there are")
}

// Foreign returns what to write for a word of another tool, or "", and the instruction that this names first, if any.
func Foreign(word string) (hint string, instead *spec.Spec) {
	if word = strings.ToLower(word); Find(word) != nil {
		return "", nil
	}
	hint = strings.Replace(foreignHints.For(word), "NAME", word, 1)
	if before, _, calls := strings.Cut(hint, "("); calls {
		instead = Find(before[strings.LastIndexByte(before, ' ')+1:])
	}
	return hint, instead
}

const restating = `to have later pulls replace the rows of earlier ones, give the stream history = { by = "Date" } or ` +
	`{ keys = ["ID"] } in weft.toml (docs/history.md), which an export to a database table then mirrors (docs/destinations.md)`

// foreignHints knows what Adverity, petl, pandas, dplyr and SQL call things.
var foreignHints = diagnostic.Hints{
	{"addfieldx addfields addcolumn assign mutate withcolumn with_columns", "write addfield({New} = value)"},
	{"metaaddfield", "write addfield({New} = meta.date), or meta.stream, .extract, .scheduled, .tags or .source"},
	{"convertx convertall update apply", "write convert({Column} = value)"},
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
	{"merge", `write join(how = "left", streams = ["stream"], keys = ["Column"]) to bring in columns; or, ` + restating},
	{"upsert overwrite restate restatement incremental lookback", restating},
	{"lookup vlookup leftjoin left_join innerjoin inner_join outerjoin antijoin",
		`write join(how = "left", streams = ["stream"], keys = ["Column"]), with the how that you need`},
	{"groupby group_by agg summarize summarise", `write aggregate(by = ["Column"], {Total} = sum({Value}))`},
	{"sum count avg min max median first last count_distinct",
		"it is an aggregate, as in aggregate({Result} = NAME({Value})); `weft help aggregate` has them all"},
	{"sort_values order_by orderby arrange", "write sort(keys)"},
	{"drop_duplicates unique dedupe", "write distinct(keys)"},
	{"drop drop_columns", "write cutout(columns)"},
	{"limit top", "write head(rows)"},
	{"tail", "write sort(keys, reverse = true) and then head(rows); head(-2) drops the last two"},
	{"unnest flatten json_normalize unpack lateral",
		`write explode(column, fields) for a JSON array, or splitdown(column, separator) for text`},
	{"rolling moving sliding moving_average rolling_sum rolling_mean",
		`write window(by = "Key", order = "Date", last = "7d", {Week} = sum({Value}))`},
	{"over partition transform share percent_of_total", `write window(by = "Key", {Share} = {Value} / sum({Value}))`},
	{"rank dense_rank row_number", `write window(order = "Value", reverse = true, {Place} = NAME())`},
	{"lag lead", `write window(by = "Key", order = "Date", {Other} = NAME({Value}))`},
	{"shift diff pct_change previous", `write window(by = "Key", order = "Date", {Change} = {Value} - lag({Value}))`},
	{"resample reindex asfreq upsample complete calendar date_spine gapfill generate_series",
		`write filldates("Date", by = "Key", {Value} = 0)`},
	{"allocate prorate amortize", `write spread(columns, start, stop, include_stop), or join with prorata`},
	{"cast astype types dtype dtypes", `write schema({Column} = "integer"), or convert({Column} = value)`},
	{"wildcard wildcards like glob", `write map(column, mapping, wildcards = true); for columns by name, there is matching("^utm_")`},
	{"matching", `it stands for columns in a list of them, as in cutout(matching("^utm_"))`},
	{"cumsum running cumulative", "write sumup({Total} = {Value})"},
	{"assert", "write expect(condition)"},
	{"print", "a script prints nothing; `weft preview SCRIPT INPUT` shows the rows after each step"},
	{"read_csv to_csv fromcsv tocsv", "a script names no files; `weft run SCRIPT INPUT -o OUTPUT` does"},
}
