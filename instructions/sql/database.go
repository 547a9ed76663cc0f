//go:build cgo

package sql

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/phrase"
)

// Available says whether this build can run a query.
const Available = true

// database is a private DuckDB in memory, with one connection.
type database struct {
	handle duckdb.Database
	conn   duckdb.Connection
}

type setting struct{ name, value string }

// openDatabase returns a database that is cut off from files, the network and extensions.
func openDatabase(settings ...setting) (*database, error) {
	var config duckdb.Config
	defer duckdb.DestroyConfig(&config)
	duckdb.CreateConfig(&config)
	for _, s := range append(settings,
		setting{"threads", "1"}, // until a query's plan allows more
		setting{"autoinstall_known_extensions", "false"},
		setting{"autoload_known_extensions", "false"},
		setting{"enable_external_access", "false"},
	) {
		if duckdb.SetConfig(config, s.name, s.value) != duckdb.StateSuccess {
			return nil, fmt.Errorf("DuckDB refuses the setting %s = %s", s.name, s.value)
		}
	}
	db, message := &database{}, ""
	if duckdb.OpenExt(":memory:", &db.handle, config, &message) != duckdb.StateSuccess {
		return nil, fmt.Errorf("DuckDB cannot start: %s", message)
	}
	if duckdb.Connect(db.handle, &db.conn) != duckdb.StateSuccess {
		db.close()
		return nil, errors.New("DuckDB cannot start a connection")
	}
	return db, nil
}

func (db *database) close() {
	duckdb.Disconnect(&db.conn)
	duckdb.Close(&db.handle)
}

// exec runs statements of weft's own.
func (db *database) exec(statements string) error {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	duckdb.Query(db.conn, statements, &result)
	return explain(duckdb.ResultError(&result))
}

// prepare parses and binds one statement. Destroy the result.
func (db *database) prepare(query string) (*duckdb.PreparedStatement, error) {
	statement := new(duckdb.PreparedStatement)
	if duckdb.Prepare(db.conn, query, statement) != duckdb.StateSuccess {
		defer duckdb.DestroyPrepare(statement)
		return nil, explain(duckdb.PrepareError(*statement))
	}
	return statement, nil
}

// start runs one statement as far as its first rows, with a text for $1 unless that is empty. Destroy the result.
func (db *database) start(query, argument string) (*duckdb.Result, error) {
	statement, err := db.prepare(query)
	if err != nil {
		return nil, err
	}
	defer duckdb.DestroyPrepare(statement)
	if argument != "" {
		duckdb.BindVarcharLength(*statement, 1, argument, duckdb.IdxT(len(argument)))
	}
	result := new(duckdb.Result)
	if duckdb.ExecutePreparedStreaming(*statement, result) != duckdb.StateSuccess {
		defer duckdb.DestroyResult(result)
		return nil, explain(duckdb.ResultError(result))
	}
	return result, nil
}

// text runs a query of weft's own that gives one text.
func (db *database) text(query string) (string, error) {
	result, err := db.start(query, "")
	if err != nil {
		return "", err
	}
	defer duckdb.DestroyResult(result)
	chunk := duckdb.FetchChunk(*result)
	if chunk.Ptr == nil {
		return "", explain(duckdb.ResultError(result))
	}
	defer duckdb.DestroyDataChunk(&chunk)
	return strings.Clone(valuesOf[duckString](duckdb.DataChunkGetVector(chunk, 0), 1)[0].text()), nil
}

// interruptOn stops whatever the database does once ctx ends. Call stop before closing it.
func (db *database) interruptOn(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		ended := ctx.Done()
		var again <-chan time.Time
		for {
			select {
			case <-stopped:
				return
			case <-ended:
			case <-again:
			}
			// DuckDB forgets an interrupt that comes between two statements.
			duckdb.Interrupt(db.conn)
			ended, again = nil, time.After(10*time.Millisecond)
		}
	})
	return func() {
		close(stopped)
		watcher.Wait()
	}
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
