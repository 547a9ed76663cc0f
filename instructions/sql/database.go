//go:build cgo

package sql

import (
	"errors"
	"fmt"
	"strings"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/duck"
	"github.com/weft/weft/internal/phrase"
)

// Available says whether this build can run a query.
const Available = true

// database is a private DuckDB in memory, with one connection.
type database struct{ *duck.DB }

// openDatabase returns a database that is cut off from files, the network and extensions. It has one thread, until a
// query's plan allows more.
func openDatabase(settings ...duck.Setting) (*database, error) {
	db, err := duck.Open(":memory:", explain, append(settings, duck.Setting{"threads", "1"}, duck.Setting{"enable_external_access", "false"})...)
	if err != nil {
		return nil, fmt.Errorf("DuckDB cannot start: %w", err)
	}
	return &database{db}, nil
}

// exec runs statements of weft's own.
func (db *database) exec(statements string) error {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	duckdb.Query(db.Conn, statements, &result)
	return explain(duckdb.ResultError(&result))
}

// text runs a query of weft's own that gives one text.
func (db *database) text(query string) (text string, err error) {
	err = db.Stream(query, nil, func(cells []string) error {
		text = strings.Clone(cells[0])
		return nil
	})
	return text, err
}

// explain turns a message of DuckDB into an error, or nil if there is none. Its advice about settings and extensions
// is of no use here, and gives way to weft's.
func explain(message string) error {
	first, _, _ := strings.Cut(message, "\n")
	switch {
	case message == "":
		return nil
	case strings.HasPrefix(message, "Out of Memory"):
		return fmt.Errorf("%s; raise %s, or aggregate before the query", first, phrase.Advice("--memory", "the memory limit"))
	case strings.HasPrefix(message, "Permission Error"), strings.Contains(message, "INSTALL "):
		return fmt.Errorf("%s; %s", strings.TrimSuffix(first, "."), sandboxAdvice)
	case strings.Contains(first, "Table with name"):
		return wrongName{fmt.Errorf("%s The input is main; list other tables in streams or subtables", first)}
	case strings.Contains(first, `Referenced table "params"`):
		return wrongName{errors.New("in a query, write $name for params.name")}
	case strings.HasPrefix(message, "Catalog Error"), strings.Contains(first, "Referenced "),
		strings.Contains(first, "does not have a column"):
		return wrongName{errors.New(strings.TrimSpace(message))}
	case strings.Contains(first, "VARCHAR") && strings.HasPrefix(message, "Binder Error"):
		return fmt.Errorf("%s\nA column is text unless every cell is a number, or every cell a date; "+
			"convertnumbers or convertdates before the query shows the cell that is not", first)
	}
	return errors.New(strings.TrimSpace(message))
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
