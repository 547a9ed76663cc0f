package expression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/extracts/table"
)

// nameHint answers a bare word that Python or SQL knows.
func nameHint(name string) string {
	switch strings.ToLower(name) {
	case "params":
		return "write params.NAME"
	case "meta":
		return "write meta.stream, meta.extract, meta.date, meta.scheduled, meta.tags or meta.source"
	case "null", "none", "nan", "na":
		return "write None for an empty value"
	case "true", "false":
		return "write True or False"
	case "row", "df", "rec", "record":
		return "write a cell as {Name}"
	case "re":
		return "write text matches `pattern`, or use regex_extract and regex_replace"
	case "math", "np", "numpy", "pd", "pandas":
		return "functions need no module, as in floor(x); for a missing value write x is None"
	case "datetime", "date", "time":
		return "use date(text, format), format_date and date_add, and meta.date for today"
	case "json":
		return `write json({Cell}, "path.to.value")`
	case "hashlib":
		return "write sha256(text) or md5(text)"
	}
	return ""
}

// functionHint answers a function or method of Python, pandas, SQL or expr that goes by another name here.
func functionHint(name string) string {
	switch strings.ToLower(name) {
	case "now", "today", "current_date", "utcnow":
		return "a script has no clock, so that a rerun gives the same result; write meta.date"
	case "random", "rand", "uuid":
		return "a script has no randomness, so that a rerun gives the same result; write sha256(text) for a stable key"
	case "bool", "isna", "isnull", "notna", "notnull", "isnan", "isinstance", "type":
		return "compare instead, as in x is None, x is not None or x != 0"
	case "fillna", "ifnull", "nvl":
		return "write x ?? fallback"
	case "iif", "where", "case", "nullif":
		return "write a if condition else b"
	case "isin", "any", "all", "none", "one", "set", "tuple":
		return "write x in [a, b], or join the conditions with `and` and `or`"
	case "between", "range":
		return "write low <= x <= high"
	case "map", "filter", "reduce", "apply", "sorted", "zip", "enumerate":
		return "an expression already runs once per row; to work on parts, make rows of them with splitdown"
	case "format", "concat", "printf", "sprintf":
		return `join the parts with +, as in "Cost: " + fixed({Cost}, 2)`
	case "astype", "cast", "decimal", "to_numeric":
		return "write num(x), str(x) or date(x)"
	case "pow", "power", "sqrt":
		return "write x ** y"
	case "mod", "divmod":
		return "write x % y and x // y"
	case "mean":
		return "write avg(x)"
	case "nunique":
		return "write count_distinct(x)"
	case "substr", "substring", "left", "right", "mid", "slice":
		return "write a slice, as in {Name}[0:3] or {Name}[-3:]"
	case "length":
		return "write len(x)"
	case "find", "index":
		return "write indexOf(text, part), or part in text"
	case "rfind", "rindex":
		return "write lastIndexOf(text, part)"
	case "removeprefix":
		return "write trimPrefix(text, prefix)"
	case "removesuffix":
		return "write trimSuffix(text, suffix)"
	case "rsplit", "partition", "rpartition", "split_part":
		return "write split(text, separator)[position]; -1 is the last part"
	case "capitalize":
		return "write upper(text[:1]) + lower(text[1:])"
	case "casefold":
		return "write lower(text)"
	case "isdigit", "isnumeric", "isdecimal", "isalpha", "isalnum", "match", "search":
		return "use a pattern, as in text matches `^\\d+$`"
	case "sub":
		return "write regex_replace(text, pattern, replacement)"
	case "strftime", "isoformat":
		return `write format_date(date, "%Y-%m-%d")`
	case "strptime", "to_datetime", "datetime", "fromisoformat":
		return `write date(text, "%d/%m/%Y"), or make_date(year, month, day)`
	case "weekday", "isoweekday", "dayofweek":
		return "write day_of_week(date), which is 1 for Monday"
	case "timedelta", "duration", "dateadd":
		return `write date_add(date, 7, "day")`
	case "timezone", "astimezone":
		return `write to_zone(date, "Europe/Vienna")`
	case "fromjson", "loads":
		return `write json({Cell}, "path.to.value")`
	}
	return ""
}

// memberHint answers owner.name, where that is no method.
func memberHint(name, owner string) string {
	switch f := functionNamed(name); {
	case slices.Contains(methods, name):
		return fmt.Sprintf("write %s.%s(...)", owner, name)
	case f != nil:
		return "write " + f.usage
	case slices.Contains(aggregates, name) && name != "count":
		return fmt.Sprintf("write %s(%s)", name, owner)
	case name == "str" || name == "dt":
		return "leave it out"
	case functionHint(name) != "":
		return functionHint(name)
	}
	return table.Suggest(name, methods)
}
