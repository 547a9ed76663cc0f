package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/typedcsv"
	"github.com/weft/weft/internal/mem"
)

// query is one run of a stream's query.
type query struct {
	text string
	days []any // the parameters
	zone *time.Location
}

// readers has a way to stream a query's rows for each kind of database.
var readers = map[database.Kind]func(context.Context, database.Conn, query, *result) error{
	database.Postgres: readPostgres, database.MySQL: readMySQL, database.SQLite: readSQLite, database.DuckDB: readDuckDB,
}

// listQuery gives the rows of the stream's query, with their types.
func listQuery(_ context.Context, p Pull) ([]Delivery, error) {
	return []Delivery{{About: extracts.Received{Name: p.Stream.Name + ".csv"}, Open: p.openQuery}}, nil
}

func (p Pull) openQuery(ctx context.Context) (Content, error) {
	address, secrets, err := p.expand(p.Stream.Database)
	if err != nil {
		return Content{}, err
	}
	if !remote.IsAddress(address) {
		address = config.Path(p.Dir, address)
	}
	kind := database.KindOf(address)
	parsed, err := database.ParseQuery(p.Stream.Query, kind)
	if err != nil || kind == "" {
		return Content{}, errs.Usagef("the database or the query of stream %q is not valid; run `weft check`", p.Stream.Name)
	}
	q := query{text: parsed.Text, zone: p.Date.Location()}
	for _, name := range parsed.Parameters {
		day, err := p.day(name)
		if err != nil {
			return Content{}, err
		}
		q.days = append(q.days, day)
	}
	rows := input.Produced(func(out *bufio.Writer) error {
		conn, err := database.Open(ctx, address, true)
		if err == nil {
			defer conn.Close()
			err = readers[kind](ctx, conn, q, &result{out: out})
		}
		if err != nil {
			return errors.New(secrets.Hide(fmt.Sprintf("%s: %v", kind, err)))
		}
		return nil
	})
	return Content{ReadCloser: rows, Settings: format.Settings{Format: typedcsv.Format, Encoding: "utf-8"}}, nil
}

// column is how one column of a result is kept.
type column struct {
	kept engine.Fixed
	// respell, if set, appends a cell that is not empty in weft's spelling.
	respell func(dst []byte, cell string) []byte
}

var (
	textColumn    = column{kept: engine.FixedText}
	integerColumn = column{kept: engine.FixedInteger}
	numberColumn  = column{kept: typedcsv.Number}
	dateColumn    = column{kept: engine.FixedDate}
	timeColumn    = column{engine.FixedTime, appendTime}
	booleanColumn = column{engine.FixedBoolean, appendBoolean}
	anyColumn     = column{kept: typedcsv.Any}
)

func decimalColumn(places int64) column {
	return column{kept: engine.Fixed(fmt.Sprintf("decimal(%d)", places))}
}

// appendTime turns 2026-01-05 10:30:00.500000+01 into 2026-01-05T10:30:00.5+01:00.
func appendTime(dst []byte, cell string) []byte {
	day, clock, found := strings.Cut(cell, " ")
	if !found {
		return append(dst, cell...) // such as infinity
	}
	offset := ""
	if at := strings.IndexAny(clock, "+-"); at >= 0 {
		clock, offset = clock[:at], clock[at:]
	}
	if strings.Contains(clock, ".") {
		clock = strings.TrimSuffix(strings.TrimRight(clock, "0"), ".")
	}
	dst = append(append(append(dst, day...), 'T'), clock...)
	switch {
	case offset == "+00":
		return append(dst, 'Z')
	case len(offset) == len("+01"):
		return append(append(dst, offset...), ":00"...)
	}
	return append(dst, offset...)
}

func appendBoolean(dst []byte, cell string) []byte {
	switch cell {
	case "t", "1":
		cell = "true"
	case "f", "0":
		cell = "false"
	}
	return append(dst, cell...)
}

// result writes the rows of a query to the file that is kept.
type result struct {
	out     *bufio.Writer
	file    *typedcsv.Writer
	columns []column
	scratch []byte
	rows    int64
}

func (r *result) start(names []string, columns []column) (err error) {
	if len(names) == 0 {
		return errors.New("the query gives no columns")
	}
	types := make([]engine.Fixed, len(columns))
	for i, c := range columns {
		types[i] = c.kept
	}
	r.columns = columns
	r.file, err = typedcsv.NewWriter(r.out, names, types)
	return err
}

// add takes a row, in which NULL is the empty text. It keeps none of the cells, and may replace them.
func (r *result) add(cells []string) error {
	r.scratch, r.rows = r.scratch[:0], r.rows+1
	for i, c := range r.columns {
		if c.respell != nil && cells[i] != "" {
			start := len(r.scratch)
			r.scratch = c.respell(r.scratch, cells[i])
			cells[i] = mem.View(r.scratch[start:])
		}
	}
	return r.file.Write(cells)
}
