//go:build cgo

// Package duck runs statements through DuckDB's C API, for the sql instruction and for DuckDB files.
package duck

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// DB is a database with one connection. The arguments of its statements are strings and int64s.
type DB struct {
	Conn    duckdb.Connection
	handle  duckdb.Database
	explain func(message string) error
}

// Setting is a name and a value.
type Setting [2]string

// Open opens a database that loads no extensions. The settings apply in order, and explain makes an error of each
// of DuckDB's messages.
func Open(path string, explain func(message string) error, settings ...Setting) (*DB, error) {
	var config duckdb.Config
	defer duckdb.DestroyConfig(&config)
	duckdb.CreateConfig(&config)
	for _, s := range append(settings, Setting{"autoinstall_known_extensions", "false"}, Setting{"autoload_known_extensions", "false"}) {
		if duckdb.SetConfig(config, s[0], s[1]) != duckdb.StateSuccess {
			return nil, fmt.Errorf("DuckDB refuses the setting %s = %s", s[0], s[1])
		}
	}
	db, message := &DB{explain: explain}, ""
	if duckdb.OpenExt(path, &db.handle, config, &message) != duckdb.StateSuccess {
		return nil, explain(message)
	}
	if duckdb.Connect(db.handle, &db.Conn) != duckdb.StateSuccess {
		db.Close()
		return nil, errors.New("DuckDB cannot start a connection")
	}
	return db, nil
}

// Close rolls back any transaction, and closes the database.
func (db *DB) Close() {
	duckdb.Disconnect(&db.Conn)
	duckdb.Close(&db.handle)
}

// Prepare parses and binds one statement. Destroy the result.
func (db *DB) Prepare(query string) (*duckdb.PreparedStatement, error) {
	statement := new(duckdb.PreparedStatement)
	if duckdb.Prepare(db.Conn, query, statement) != duckdb.StateSuccess {
		defer duckdb.DestroyPrepare(statement)
		return nil, db.explain(duckdb.PrepareError(*statement))
	}
	return statement, nil
}

func (db *DB) run(execute func(duckdb.PreparedStatement, *duckdb.Result) duckdb.State, query string, arguments []any) (*duckdb.Result, error) {
	statement, err := db.Prepare(query)
	if err != nil {
		return nil, err
	}
	defer duckdb.DestroyPrepare(statement)
	for i, argument := range arguments {
		switch at := duckdb.IdxT(i + 1); argument := argument.(type) {
		case int64:
			duckdb.BindInt64(*statement, at, argument)
		case string:
			duckdb.BindVarcharLength(*statement, at, argument, duckdb.IdxT(len(argument)))
		}
	}
	result := new(duckdb.Result)
	if execute(*statement, result) != duckdb.StateSuccess {
		defer duckdb.DestroyResult(result)
		return nil, db.explain(duckdb.ResultError(result))
	}
	return result, nil
}

// Exec runs one statement, and returns how many rows it changed.
func (db *DB) Exec(statement string, arguments ...any) (int64, error) {
	result, err := db.run(duckdb.ExecutePrepared, statement, arguments)
	if err != nil {
		return 0, err
	}
	defer duckdb.DestroyResult(result)
	return int64(duckdb.RowsChanged(result)), nil
}

// Start runs a query as far as its first rows. Destroy the result.
func (db *DB) Start(query string, arguments ...any) (*duckdb.Result, error) {
	return db.run(duckdb.ExecutePreparedStreaming, query, arguments)
}

// Stream visits the rows of a query that gives only text, and no NULL. The cells last only as long as the call.
func (db *DB) Stream(query string, arguments []any, visit func(cells []string) error) error {
	result, err := db.Start(query, arguments...)
	if err != nil {
		return err
	}
	defer duckdb.DestroyResult(result)
	for chunk := duckdb.FetchChunk(*result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(*result) {
		if err := visitChunk(chunk, visit); err != nil {
			return err
		}
	}
	if message := duckdb.ResultError(result); message != "" {
		return db.explain(message)
	}
	return nil
}

func visitChunk(chunk duckdb.DataChunk, visit func(cells []string) error) error {
	defer duckdb.DestroyDataChunk(&chunk)
	size, cells := int(duckdb.DataChunkGetSize(chunk)), make([]string, duckdb.DataChunkGetColumnCount(chunk))
	vectors := make([][]String, len(cells))
	for i := range vectors {
		vectors[i] = Values[String](duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i)), size)
	}
	for row := range size {
		for i, vector := range vectors {
			cells[i] = vector[row].Text()
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return nil
}

// Values returns a vector's memory, in the layout that the C API documents. The bindings would call C for each cell.
func Values[T any](vector duckdb.Vector, rows int) []T {
	return unsafe.Slice((*T)(duckdb.VectorGetData(vector)), rows)
}

// String is a duckdb_string_t. A text of up to 12 bytes is held in place, and a longer one as its first four bytes
// and its address.
type String struct {
	Length uint32
	Bytes  [12]byte
}

// Address returns where the address of a longer text is kept.
func (s *String) Address() *uintptr { return (*uintptr)(unsafe.Pointer(&s.Bytes[4])) }

// Text returns the text without copying it.
func (s *String) Text() string {
	if int(s.Length) <= len(s.Bytes) {
		return unsafe.String(&s.Bytes[0], s.Length)
	}
	return unsafe.String(*(**byte)(unsafe.Pointer(s.Address())), s.Length)
}

// InterruptOn stops whatever the database does once ctx ends. Call stop before closing it.
func (db *DB) InterruptOn(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		for { // DuckDB forgets an interrupt that comes between two statements
			duckdb.Interrupt(db.Conn)
			select {
			case <-stopped:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	return func() {
		if !unwatch() {
			stopped <- struct{}{} // which waits for the last interrupt
		}
	}
}
