package expression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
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
	case "current_date", "current_timestamp":
		return functionHint(name)
	case "json":
		return `write json({Cell}, "path.to.value")`
	case "hashlib":
		return "write sha256(text) or md5(text)"
	}
	return ""
}

// startsWithSetting reports whether a literal, as the first argument of a function that also gets a cell, is really
// its pattern, unit, format or name. Python's re and SQL put those first, and some such calls would run without an error.
func startsWithSetting(function, literal string) bool {
	switch function {
	case "regex_extract", "regex_replace", "url_param", "utm", "json", "date", "format_date", "date_trunc":
		return true
	case "date_add", "date_diff":
		return !scalar.IsDate(literal)
	}
	return false
}

// functionHint answers a function or method of Python, pandas, SQL or expr that goes by another name here.
func functionHint(name string) string {
	switch strings.ToLower(name) {
	case "now", "today", "current_date", "current_timestamp", "getdate", "utcnow":
		return "a script has no clock, so that a rerun gives the same result; write meta.date"
	case "random", "rand", "uuid":
		return "a script has no randomness, so that a rerun gives the same result; write sha256(text) for a stable key"
	case "bool", "isna", "isnull", "notna", "notnull", "isnan", "isinstance", "type":
		return "compare instead, as in x is None, x is not None or x != 0"
	case "fillna", "ifnull", "nvl":
		return "write x ?? fallback"
	case "iif", "iff", "ifelse", "where", "case", "nullif":
		return "write a if condition else b"
	case "isin", "any", "all", "none", "one", "set", "tuple":
		return "write x in [a, b], or join the conditions with `and` and `or`"
	case "between", "range":
		return "write low <= x <= high"
	case "map", "filter", "reduce", "apply", "sorted", "zip", "enumerate":
		return "an expression already runs once per row; to work on parts, make rows of them with splitdown"
	case "format", "concat", "printf", "sprintf":
		return `join the parts with +, as in "Cost: " + fixed({Cost}, 2)`
	case "astype", "cast", "try_cast", "safe_cast", "decimal", "to_numeric", "to_number", "number", "to_string":
		return "write num(x), str(x) or date(x)"
	case "pow", "power", "sqrt":
		return "write x ** y"
	case "mod", "divmod":
		return "write x % y and x // y"
	case "trunc":
		return "write int(x) for a number, or date_trunc(date, unit)"
	case "sign":
		return "write int(x > 0) - int(x < 0)"
	case "clip", "clamp":
		return "write least(greatest(x, low), high)"
	case "safe_divide", "div":
		return "write x / y, which is empty if y is 0"
	case "mean", "average":
		return "write avg(x)"
	case "nunique":
		return "write count_distinct(x)"
	case "substr", "substring", "left", "right", "mid", "slice":
		return "write a slice, as in {Name}[0:3] or {Name}[-3:]"
	case "length":
		return "write len(x)"
	case "ltrim", "rtrim":
		return "write lstrip(text) or rstrip(text)"
	case "lpad", "rjust", "pad":
		return "write zfill(text, width) for leading zeros"
	case "find", "index", "instr", "strpos", "position":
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
	case "isdigit", "isnumeric", "isdecimal", "isalpha", "isalnum", "match", "search", "fullmatch",
		"regexp_matches", "regexp_contains", "regexp_like":
		return "use a pattern, as in text matches `^\\d+$`"
	case "extract", "findall", "regexp_substr":
		return "write regex_extract(text, pattern), or for a part of a date year(date), month(date) and so on"
	case "date_part", "datepart":
		return "write year(date), month(date), day(date) and so on"
	case "last_day", "eomonth":
		return `write date_add(date_add(date_trunc(date, "month"), 1, "month"), -1)`
	case "url_domain", "domain", "urlparse", "parse_url":
		return "write url_host(url), url_path(url) or url_param(url, name)"
	case "sha1", "sha512", "hash":
		return "write sha256(text) or md5(text)"
	case "sub":
		return "write regex_replace(text, pattern, replacement)"
	case "strftime", "isoformat", "date_format", "to_char":
		return `write format_date(date, "%Y-%m-%d")`
	case "strptime", "to_datetime", "to_date", "parse_date", "datetime", "fromisoformat":
		return `write date(text, "%d/%m/%Y"), or make_date(year, month, day)`
	case "weekday", "isoweekday", "dayofweek":
		return "write day_of_week(date), which is 1 for Monday"
	case "timedelta", "duration", "dateadd", "date_sub":
		return `write date_add(date, 7, "day")`
	case "timezone", "astimezone":
		return `write to_zone(date, "Europe/Vienna")`
	case "fromjson", "loads", "json_extract", "json_value", "json_get", "json_path":
		return `write json({Cell}, "path.to.value")`
	}
	return ""
}

// memberHint answers owner.name, where that is no method.
func memberHint(name, owner string) string {
	switch f := functionNamed(name); {
	case slices.Contains(methods, name):
		return fmt.Sprintf("write %s.%s(...)", owner, name)
	case name == "str" || name == "dt":
		return "leave it out"
	case f != nil:
		return "write " + f.usage
	case slices.Contains(aggregateNames(), name) && name != "count":
		return fmt.Sprintf("write %s(%s)", name, owner)
	case functionHint(name) != "":
		return functionHint(name)
	}
	return phrase.Suggest(name, methods)
}
