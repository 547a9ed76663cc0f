//go:build cgo

package sql_test

// benchmarkJob is a script and, where SQL can say the same, a query. In both, every column starts out as text.
type benchmarkJob struct {
	name, script, query string
	// input is the table that the script runs on. The default is ads.
	input string
}

const (
	spend  = `Spend::DECIMAL(18,2)`
	report = `SELECT Date, Country, sum(Clicks::BIGINT), sum(` + spend + `) FROM ads GROUP BY ALL`
	// numbered has the place of each row, for jobs that depend on the order.
	numbered = `(SELECT *, row_number() OVER () AS n FROM ads)`
	upToHere = `ROWS UNBOUNDED PRECEDING`
)

var instructionJobs = []benchmarkJob{
	{name: "addfield", script: `addfield({Gross} = {Spend} * 1.19)`, query: `SELECT *, ` + spend + ` * 1.19 FROM ads`},
	{name: "addrownumbers", script: `addrownumbers()`, query: `FROM ` + numbered},
	{name: "aggregate", script: `aggregate(by = ["Date", "Country"], {C} = sum({Clicks}), {S} = sum({Spend}))`, query: report},
	{name: "append", script: `append(["earlier"])`, query: `FROM ads UNION ALL BY NAME FROM earlier`},
	{name: "capture", script: "capture(\"Name\", `_([A-Z]{2})_(\\d+)$`, [\"Market\", \"Serial\"])",
		query: `SELECT *, unnest(regexp_extract(Name, '_([A-Z]{2})_(\d+)$', ['Market', 'Serial'])) FROM ads`},
	{name: "conflicts", script: `conflicts(["Campaign", "Date"])`,
		query: `FROM ads SEMI JOIN (SELECT Campaign, Date FROM ads GROUP BY ALL HAVING min(ads) <> max(ads))
			USING (Campaign, Date)`},
	{name: "convert", script: `convert({Device} = upper({Device}))`,
		query: `SELECT * REPLACE (upper(Device) AS Device) FROM ads`},
	{name: "convertdates", script: `convertdates(["Date"], "%Y-%m-%d", "%d.%m.%Y")`,
		query: `SELECT * REPLACE (strftime(strptime(Date, '%Y-%m-%d'), '%d.%m.%Y') AS Date) FROM ads`},
	{name: "convertnumbers", script: `convertnumbers(["Spend"], places = 1)`,
		query: `SELECT * REPLACE (round(` + spend + `, 1) AS Spend) FROM ads`},
	{name: "currency", script: `currency(["Spend"], {Currency}, "EUR", {Date}, "rates")`,
		query: `SELECT ads.* REPLACE (` + spend + ` / Rate::DOUBLE AS Spend)
			FROM ads ASOF JOIN rates ON ads.Currency = rates.Currency AND ads.Date::DATE >= rates.Date::DATE`},
	{name: "cut", script: `cut(["Spend", "Date", "Campaign"])`, query: `SELECT Spend, Date, Campaign FROM ads`},
	{name: "cutout", script: `cutout(["Name"])`, query: `SELECT * EXCLUDE (Name) FROM ads`},
	{name: "delta", script: `delta(["Ad"])`, query: `FROM ads ANTI JOIN earlier USING (Ad)`},
	{name: "distinct", script: `distinct(["Campaign", "Date"])`, query: `SELECT DISTINCT ON (Campaign, Date) * FROM ads`},
	{name: "expect", script: `expect({Spend} >= 0)`, query: `FROM ads WHERE if(` + spend + ` >= 0, true, error('negative'))`},
	{name: "expectheader",
		script: `expectheader(["Date", "Campaign", "Ad", "Name", "Country", "Device", "Clicks", "Spend", "Currency", "Note"])`},
	{name: "explode", script: "convert({Actions} = json({Actions}, 'values'))\nexplode('Actions')", input: "visits",
		query: `SELECT * REPLACE (unnest(Actions ->> '$.values[*]') AS Actions) FROM visits`},
	{name: "extendmissing", script: `extendmissing(["Views"])`, query: `SELECT *, NULL FROM ads`},
	{name: "fieldmap", script: `fieldmap({Day} = {Date}, {CPC} = {Spend} / {Clicks})`,
		query: `SELECT Date, Spend::DOUBLE / Clicks::BIGINT FROM ads`},
	{name: "filldates", script: `filldates("Date", by = "Campaign", {Clicks} = 0)`,
		query: `SELECT * REPLACE (coalesce(Clicks, '0') AS Clicks) FROM (SELECT DISTINCT Campaign FROM ads)
			CROSS JOIN (SELECT DISTINCT Date FROM ads) LEFT JOIN ads USING (Campaign, Date) ORDER BY Campaign, Date`},
	{name: "filldown", script: `filldown(["Note"])`,
		query: `SELECT * REPLACE (last_value(Note IGNORE NULLS) OVER (` + upToHere + `) AS Note) FROM ads`},
	{name: "head", script: `head(1000)`, query: `FROM ads LIMIT 1000`},
	{name: "join", script: `join(how = "left", streams = ["campaigns"], keys = ["Campaign"])`,
		query: `FROM ads LEFT JOIN campaigns USING (Campaign)`},
	{name: "load", script: `load(["ads"], into = "main")`, query: `FROM ads`, input: "rates"},
	{name: "map", script: `map("Country", "regions", to = "Region")`,
		query: `SELECT ads.*, Value FROM ads LEFT JOIN regions ON Country = Match`},
	{name: "melt", script: "cut([\"Date\", \"Ad\", \"Clicks\", \"Spend\"])\nmelt([\"Date\", \"Ad\"])",
		query: `UNPIVOT (SELECT Date, Ad, Clicks, Spend FROM ads) ON Clicks, Spend`},
	{name: "pivot", script: `pivot(["Campaign"], "Device", sum({Spend}))`,
		query: `PIVOT ads ON Device IN ('mobile', 'desktop', 'tablet') USING sum(` + spend + `) GROUP BY Campaign`},
	{name: "rename", script: `rename({Cost} = {Spend})`, query: `SELECT * RENAME (Spend AS Cost) FROM ads`},
	{name: "reorder", script: `reorder(["Spend"])`, query: `SELECT Spend, * EXCLUDE (Spend) FROM ads`},
	{name: "schema", script: `schema({Date} = "date", {Clicks} = "integer", {Spend} = "decimal(2)", extra = "drop")`,
		query: `SELECT Date::DATE, Clicks::BIGINT, ` + spend + ` FROM ads`},
	{name: "select", script: `select({Clicks} > 450)`, query: `FROM ads WHERE Clicks::BIGINT > 450`},
	{name: "set_tags", script: `set_tags(["seen"])`},
	{name: "skipuntil", script: `skipuntil({Clicks} == 7)`,
		query: `FROM ads QUALIFY bool_or(Clicks::BIGINT = 7) OVER (` + upToHere + `)`},
	{name: "sort", script: `sort(["Campaign", "Date", "Ad"])`, query: `FROM ads ORDER BY Campaign, Date, Ad`},
	{name: "splitdown", script: `splitdown("Name", "_")`,
		query: `SELECT * REPLACE (unnest(split(Name, '_')) AS Name) FROM ads`},
	{name: "splitfield", script: `splitfield("Name", "_", ["Goal", "Market", "Serial"])`,
		query: `SELECT *, split_part(Name, '_', 1), split_part(Name, '_', 2), split_part(Name, '_', 3) FROM ads`},
	{name: "spread", script: "addfield({End} = date_add({Date}, 2, 'day'))\nspread('Spend', 'Date', 'End', true, 'Day')",
		query: `SELECT * REPLACE (round(` + spend + ` / 3, 2) AS Spend), Date::DATE + 2, Date::DATE + unnest([0, 1, 2]) FROM ads`},
	{name: "sql", script: query(`SELECT Date, Country, sum(Clicks), sum(Spend) FROM main GROUP BY ALL`), query: report},
	{name: "sql_all_rows", script: query(`SELECT *, Spend * 1.19 FROM main`), query: `SELECT *, ` + spend + ` * 1.19 FROM ads`},
	{name: "sumup", script: `sumup({Total} = {Spend}, by = ["Country"])`,
		query: `SELECT * EXCLUDE (n), sum(` + spend + `) OVER (PARTITION BY Country ORDER BY n ` + upToHere + `) FROM ` + numbered},
	{name: "window", script: `window(by = "Campaign", order = "Date", last = "7d", {Week} = sum({Spend}))`,
		query: `SELECT *, sum(` + spend + `) OVER (PARTITION BY Campaign ORDER BY Date::DATE RANGE INTERVAL 6 DAY PRECEDING) FROM ads`},
}

func functionJob(name, input, formula, value string) benchmarkJob {
	return benchmarkJob{name, "addfield({New} = " + formula + ")", "SELECT *, " + value + " FROM " + input, input}
}

var functionJobs = []benchmarkJob{
	functionJob("choices", "ads", `coalesce({Note}, {Device})`, `coalesce(Note, Device)`),
	functionJob("numbers", "ads", `round(abs({Spend} - 100) / 3, 2)`, `round(abs(`+spend+` - 100) / 3, 2)`),
	functionJob("text", "ads", `replace(lower({Name}), "_", " ")`, `replace(lower(Name), '_', ' ')`),
	functionJob("lists", "ads", `split({Name}, "_")[1]`, `split_part(Name, '_', 2)`),
	functionJob("regex_match", "ads", "matches({Name}, `_(DE|AT)_\\d+$`)", `regexp_matches(Name, '_(DE|AT)_\d+$')`),
	functionJob("regex_extract", "ads", "regex_extract({Name}, `_([A-Z]{2})_`)", `regexp_extract(Name, '_([A-Z]{2})_', 1)`),
	functionJob("regex_replace", "ads", "regex_replace({Name}, `\\d+`, `n`)", `regexp_replace(Name, '\d+', 'n', 'g')`),
	functionJob("dates", "ads", `date_trunc(date_add({Date}, 10, "day"), "month")`,
		`date_trunc('month', Date::DATE + 10)::DATE`),
	functionJob("time_zones", "visits", `to_zone({Time}, "America/New_York")`,
		`timezone('America/New_York', Time::TIMESTAMPTZ)`),
	functionJob("urls", "visits", `utm({URL}, "campaign")`, `url_decode(regexp_extract(URL, '[?&]utm_campaign=([^&#]*)', 1))`),
	functionJob("json", "visits", `json({Actions}, "values[0]")`, `Actions ->> '$.values[0]'`),
	functionJob("sha256", "ads", `sha256({Name})`, `sha256(Name)`),
	functionJob("md5", "ads", `md5({Name})`, `md5(Name)`),
}

// benchmarkTables has the query that makes each table. A hash of the row's number stands in for chance.
var benchmarkTables = map[string]string{
	"ads": `SELECT DATE '2026-01-01' + roll(i, 1, 90) AS Date, 'CMP-' || (10000000 + 997 * roll(i, 2, 20000)) AS Campaign,
		120200000000000000 + 7919 * i AS Ad, title(i) AS Name, country(roll(i, 3, 8)) AS Country,
		['mobile', 'desktop', 'tablet'][1 + roll(i, 4, 3)] AS Device, 1 + roll(i, 5, 900) AS Clicks,
		roll(i, 6, 90000) * 0.01 AS Spend, ['EUR', 'USD', 'GBP'][1 + roll(i, 7, 3)] AS Currency,
		if(i % 5 = 0, 'note ' || i, NULL) AS Note FROM range(1000000) r(i)`,
	"earlier":   `SELECT 120200000000000000 + 7919 * 2 * i AS Ad, title(i) AS Name FROM range(500000) r(i)`,
	"campaigns": `SELECT 'CMP-' || (10000000 + 997 * i) AS Campaign, title(i) AS Title FROM range(20000) r(i)`,
	"regions":   `SELECT country(i) AS Match, 'Region ' || i % 3 AS Value FROM range(8) r(i)`,
	"rates": `SELECT DATE '2026-01-01' + i::INTEGER AS Date, Currency,
		1 + roll(i, Currency, 3000) * 0.0001 * (Currency <> 'EUR')::INTEGER AS Rate
		FROM range(90) r(i), unnest(['EUR', 'USD', 'GBP']) c(Currency)`,
	"visits": `SELECT strftime(TIMESTAMP '2026-01-01' + INTERVAL (7 * i) SECOND, '%Y-%m-%dT%H:%M:%SZ') AS Time,
		'https://example.com/shop?utm_source=news&utm_campaign=' || title(i) AS URL,
		'{"type": "purchase", "values": [' || roll(i, 1, 100) || ', 2]}' AS Actions FROM range(1000000) r(i)`,
}

const benchmarkMacros = `
	CREATE MACRO roll(i, salt, sides) AS (hash(i || '/' || salt) % sides)::INTEGER;
	CREATE MACRO country(i) AS ['DE', 'AT', 'CH', 'NL', 'FR', 'PL', 'US', 'BR'][1 + i];
	CREATE MACRO title(i) AS
		['Brand', 'Prospecting', 'Retargeting'][1 + roll(i, 8, 3)] || '_' || country(roll(i, 9, 8)) || '_' || roll(i, 10, 100000);`
