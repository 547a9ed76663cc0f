package expression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/scalar"
)

const noClock = "a script has no clock, so that a rerun gives the same result; write meta.date"

// nameHints answers a bare word that Python or SQL knows.
var nameHints = diagnostic.Hints{
	{"it", "it and a leading .field stand for the item within any, all, find, filter and map; write a cell as {Name}"},
	{"params", "write params.NAME"},
	{"meta", "write meta.stream, meta.extract, meta.date, meta.scheduled, meta.tags or meta.source"},
	{"null none nan na", "write None for an empty value"},
	{"true false", "write True or False"},
	{"row df rec record", "write a cell as {Name}"},
	{"re", "write text matches `pattern`, or use regex_extract and regex_replace"},
	{"math np numpy pd pandas", "functions need no module, as in floor(x); for a missing value write x is None"},
	{"datetime date time", "use date(text, format), format_date and date_add, and meta.date for today"},
	{"current_date current_timestamp", noClock},
	{"json", `write json({Cell}, "path.to.value")`},
	{"hashlib", "write sha256(text) or md5(text)"},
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

// functionHints answers a function or method of Python, pandas, SQL or expr that goes by another name here.
var functionHints = diagnostic.Hints{
	{"now today current_date current_timestamp getdate utcnow", noClock},
	{"random rand uuid",
		"a script has no randomness, so that a rerun gives the same result; write sha256(text) for a stable key"},
	{"bool isna isnull notna notnull isnan isinstance type", "compare instead, as in x is None, x is not None or x != 0"},
	{"fillna ifnull nvl", "write x ?? fallback"},
	{"iif iff ifelse where case nullif", "write a if condition else b"},
	{"isin none one set tuple", "write x in [a, b], or join the conditions with `and` and `or`"},
	{"between range", "write low <= x <= high"},
	{"sorted", "write sort(list)"},
	{"unique", "write uniq(list)"},
	{"dumps to_json", "write toJSON(value)"},
	{"reduce apply zip enumerate",
		"an expression already runs once per row; to work on parts, make rows of them with splitdown"},
	{"format concat printf sprintf", `join the parts with +, as in "Cost: " + fixed({Cost}, 2)`},
	{"astype cast try_cast safe_cast decimal to_numeric to_number number to_string", "write num(x), str(x) or date(x)"},
	{"pow power sqrt", "write x ** y"},
	{"mod divmod", "write x % y and x // y"},
	{"trunc", "write int(x) for a number, or date_trunc(date, unit)"},
	{"sign", "write int(x > 0) - int(x < 0)"},
	{"clip clamp", "write least(greatest(x, low), high)"},
	{"safe_divide div", "write x / y, which is empty if y is 0"},
	{"mean average", "write avg(x)"},
	{"nunique", "write count_distinct(x)"},
	{"substr substring left right mid slice", "write a slice, as in {Name}[0:3] or {Name}[-3:]"},
	{"length", "write len(x)"},
	{"ltrim rtrim", "write lstrip(text) or rstrip(text)"},
	{"lpad rjust pad", "write zfill(text, width) for leading zeros"},
	{"index instr strpos position", "write indexOf(text, part), or part in text"},
	{"rfind rindex", "write lastIndexOf(text, part)"},
	{"removeprefix", "write trimPrefix(text, prefix)"},
	{"removesuffix", "write trimSuffix(text, suffix)"},
	{"rsplit partition rpartition split_part", "write split(text, separator)[position]; -1 is the last part"},
	{"capitalize", "write upper(text[:1]) + lower(text[1:])"},
	{"casefold", "write lower(text)"},
	{"isdigit isnumeric isdecimal isalpha isalnum match search fullmatch regexp_matches regexp_contains regexp_like",
		"use a pattern, as in text matches `^\\d+$`"},
	{"extract findall regexp_substr",
		"write regex_extract(text, pattern), or for a part of a date year(date), month(date) and so on"},
	{"date_part datepart", "write year(date), month(date), day(date) and so on"},
	{"last_day eomonth", `write date_add(date_add(date_trunc(date, "month"), 1, "month"), -1)`},
	{"url_domain domain urlparse parse_url", "write url_host(url), url_path(url) or url_param(url, name)"},
	{"sha1 sha512 hash", "write sha256(text) or md5(text)"},
	{"sub", "write regex_replace(text, pattern, replacement)"},
	{"strftime isoformat date_format to_char", `write format_date(date, "%Y-%m-%d")`},
	{"strptime to_datetime to_date parse_date datetime fromisoformat",
		`write date(text, "%d/%m/%Y"), or make_date(year, month, day)`},
	{"weekday isoweekday dayofweek", "write day_of_week(date), which is 1 for Monday"},
	{"timedelta duration dateadd date_sub", `write date_add(date, 7, "day")`},
	{"timezone astimezone", `write to_zone(date, "Europe/Vienna")`},
	{"fromjson from_json loads json_extract json_value json_get json_path",
		`write json({Cell}, "path.to.value"), or fromJSON({Cell})`},
}

// memberHint answers owner.name, where that is no method, or returns "".
func memberHint(name, owner string) string {
	switch f := functionNamed(name); {
	case slices.Contains(methods, name):
		return fmt.Sprintf("write %s.%s(...)", owner, name)
	case name == "str" || name == "dt":
		return "leave it out"
	case name == "find":
		return "write indexOf(text, part), or find(list, condition)"
	case f != nil && !f.takesRows():
		return "write " + f.usage
	case f != nil && name != "count":
		return fmt.Sprintf("write %s(%s)", name, owner)
	}
	return functionHints.For(strings.ToLower(name))
}
