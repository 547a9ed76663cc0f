//go:build cgo

package sql_test

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
)

// locale is how an export writes its cells.
type locale struct {
	separator                 rune
	group, mark, money, dates string
}

var locales = []locale{
	{',', "", ".", "%s", "2006-01-02"},
	{',', ",", ".", "$%s", "01/02/2006"},
	{';', ".", ",", "%s €", "02.01.2006"},
	{';', "\u00a0", ",", "%s", "02/01/2006"},
	{'\t', ".", ",", "%s", "2006-01-02"},
}

func (l locale) number(plain string) string {
	whole, fraction, _ := strings.Cut(plain, ".")
	for at := len(whole) - 3; at > 0 && whole[at-1] != '-'; at -= 3 {
		whole = whole[:at] + l.group + whole[at:]
	}
	return strings.TrimSuffix(whole+l.mark+fraction, l.mark)
}

// The columns before firstNumber are text, and those from firstDate on are dates. The script adds Gross and Next.
var reportHeader = strings.Fields("Name Zip Ad Client Clicks Cost Rate Gross Day At Zoned Next")

const (
	firstNumber, firstDate = 4, 8
	computing              = `addfield({Gross} = {Cost} * 1.19, index = 7)` + "\n" + `addfield({Next} = date_add({Day}, 1, "day"))` + "\n"
)

var awkwardTexts = []string{
	"a,b;c", `5" disk`, "two\nlines", "tab\there", "=1+1", "Köln 😀", " padded ", `back\slash`, "<&>", "1,5", "2.206",
	"NULL", "true", "",
}

// drawReport returns a file, and the values of the result's rows.
func drawReport(r *rand.Rand, l locale) (file string, want [][]string) {
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = l.separator
	_ = w.Write(slices.Concat(reportHeader[:7], reportHeader[8:11]))
	for row := range 2 + r.IntN(8) {
		cost := big.NewRat(r.Int64N(1e9)-1e8, 100)
		day := time.Date(2026, time.Month(1+r.IntN(12)), 1+r.IntN(28), 0, 0, 0, 0, time.UTC)
		name, zip := awkwardTexts[r.IntN(len(awkwardTexts))], r.IntN(1e5)
		if row == 0 { // This row shows that Name and Zip are text, and whether the day comes first.
			name, zip, day = "Brand", 1001, day.AddDate(0, 0, 25-day.Day())
		}
		at := day.Add(time.Duration(1+r.IntN(86399)) * time.Second)
		values := []string{
			name, fmt.Sprintf("%05d", zip), fmt.Sprint(1e17 + r.Uint64N(1e19)), fmt.Sprintf("%d.%d0", 1e9+r.IntN(1e9), 1e8+r.IntN(1e8)),
			fmt.Sprint(r.IntN(20_000)), cost.FloatString(2), big.NewRat(r.Int64N(20_000), 1000).FloatString(3),
			new(big.Rat).Mul(cost, big.NewRat(119, 100)).FloatString(4),
			day.Format(time.DateOnly), at.Format("2006-01-02T15:04:05"), at.In(time.FixedZone("", 3600*r.IntN(3))).Format(time.RFC3339),
			day.AddDate(0, 0, 1).Format(time.DateOnly),
		}
		if l.mark == "," { // A bare client ID would count as a second decimal mark, which stops the run.
			values[3] = "GA1.2." + values[3]
		}
		cells := slices.Concat(values[:firstNumber], []string{
			l.number(values[4]), fmt.Sprintf(l.money, l.number(values[5])), l.number(values[6]), day.Format(l.dates), values[9], values[10],
		})
		if row > 0 && r.IntN(5) == 0 {
			values[4], cells[4] = "", ""
		}
		_ = w.Write(cells)
		want = append(want, values)
	}
	w.Flush()
	return text.String(), want
}

// meanings spells each value in one way. A reader that knows nothing of weft reads a point as the decimal mark, and
// needs to be told only the format of dates, and of money that was typed with a point.
func meanings(rows [][]string, l locale) (all [][]string) {
	for _, row := range rows {
		row = append(slices.Clone(row), make([]string, max(len(reportHeader)-len(row), 0))...)
		for c := firstNumber; c < firstDate; c++ {
			if row[c] = strings.Trim(row[c], "$ €"); l.mark == "." {
				row[c] = strings.ReplaceAll(row[c], ",", "")
			}
			if n, ok := new(big.Rat).SetString(row[c]); ok {
				row[c] = n.FloatString(6)
			}
		}
		for c := firstDate; c < len(row); c++ {
			for _, layout := range []string{l.dates, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339, time.DateTime + "Z07"} {
				if t, err := time.Parse(layout, row[c]); err == nil {
					row[c] = t.UTC().String()
				}
			}
		}
		all = append(all, row)
	}
	return all
}

func readWithPeer(db *sql.DB, path, format string) (all [][]string, err error) {
	if format == "xlsx" { // DuckDB would have to download its reader.
		book, err := excelize.OpenFile(path)
		if err != nil {
			return nil, err
		}
		defer book.Close()
		all, err = book.GetRows(book.GetSheetName(0))
		return all[1:], err
	}
	reader := "read_csv($1, all_varchar = true, header = true, quote = '\"', escape = '\"')"
	if format == "parquet" {
		reader = "read_parquet($1)"
	} else if strings.HasPrefix(format, "json") {
		reader = "read_json($1, columns = {'" + strings.Join(reportHeader, "': 'VARCHAR', '") + "': 'VARCHAR'})"
	}
	rows, err := db.Query("SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM "+reader, path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		row, cells := make([]string, len(reportHeader)), []any{}
		for c := range row {
			cells = append(cells, &row[c])
		}
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func readWithWeft(t *testing.T, content, format string) ([][]string, error) {
	out, err := trial{
		script: `convertnumbers(["Clicks", "Cost", "Rate", "Gross"])` + "\n" + `convertdates(["Day", "At", "Zoned", "Next"])`,
		input:  content, inputName: "result." + format,
	}.run(t.Context(), t)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	return rows[1:], err
}

func TestResultsReadBackInEveryFormat(t *testing.T) {
	db, r := openPeer(t), rand.New(rand.NewPCG(3, 4))
	if _, err := db.Exec("SET GLOBAL TimeZone = 'UTC'"); err != nil {
		t.Fatal(err)
	}
	for round := range 3 * len(locales) {
		l := locales[round%len(locales)]
		input, values := drawReport(r, l)
		want := meanings(values, l)
		script := computing + []string{"", `convertnumbers(["Cost"])`, query("FROM main")}[round/len(locales)]
		for _, format := range []string{"csv", "tsv", "csv.gz", "tsv.zst", "jsonl", "json", "json.gz", "parquet", "xlsx"} {
			limits := engine.Limits{BatchBytes: []int{0, 200}[r.IntN(2)]}
			content, err := trial{script: script, input: input, format: format, limits: limits}.run(t.Context(), t)
			if err != nil {
				t.Fatalf("%s\non\n%s%v", script, input, err)
			}
			check := func(reader string, got [][]string, err error) {
				if err != nil || !slices.EqualFunc(meanings(got, l), want, slices.Equal) {
					t.Fatalf("%s\non\n%sas %s reads in %s as\n%q, %v\nwant\n%q", script, input, format, reader, got, err, values)
				}
			}
			got, err := readWithWeft(t, content, format)
			check("weft", got, err)
			got, err = readWithPeer(db, writeFile(t, "result."+format, content), format)
			check("another program", got, err)
		}
	}
}
