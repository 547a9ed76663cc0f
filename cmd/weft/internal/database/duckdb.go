//go:build cgo

package database

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/durable"
)

var errNoDuckDB error

// duckFiles has a channel with one place for each file. DuckDB's lock keeps out only other processes.
var duckFiles sync.Map

// DuckConn is a DuckDB file, with one connection.
type DuckConn struct {
	Driver duckdb.Connection
	handle duckdb.Database
	turn   chan struct{}
}

func openDuckDB(ctx context.Context, path string, readOnly bool) (Conn, error) {
	path, err := filepath.Abs(path) // also keeps a name such as md:x from meaning a service
	if err != nil {
		return nil, err
	}
	turn, _ := duckFiles.LoadOrStore(durable.FollowLinks(path), make(chan struct{}, 1))
	c := &DuckConn{turn: turn.(chan struct{})}
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	settings := map[string]string{"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
	if readOnly {
		settings["access_mode"], settings["enable_external_access"] = "READ_ONLY", "false"
	}
	for deadline := time.Now().Add(LockTimeout); ; time.Sleep(20 * time.Millisecond) {
		err = c.open(path, settings)
		if err == nil {
			return c, nil
		}
		if !strings.Contains(err.Error(), "Could not set lock") || time.Now().After(deadline) || ctx.Err() != nil {
			c.Close()
			return nil, err
		}
	}
}

func (c *DuckConn) open(path string, settings map[string]string) error {
	var config duckdb.Config
	defer duckdb.DestroyConfig(&config)
	duckdb.CreateConfig(&config)
	for name, value := range settings {
		if duckdb.SetConfig(config, name, value) != duckdb.StateSuccess {
			return fmt.Errorf("DuckDB refuses the setting %s = %s", name, value)
		}
	}
	var message string
	if duckdb.OpenExt(path, &c.handle, config, &message) != duckdb.StateSuccess {
		return duckError(message)
	}
	if duckdb.Connect(c.handle, &c.Driver) != duckdb.StateSuccess {
		return errors.New("DuckDB cannot start a connection")
	}
	return nil
}

// duckError leaves out the lines that quote the statement.
func duckError(message string) error {
	first, _, _ := strings.Cut(message, "\n")
	return errors.New(first)
}

// run runs one statement, and calls read on its result.
func (c *DuckConn) run(ctx context.Context, query string, arguments []any, read func(*duckdb.Result)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var statement duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&statement)
	if duckdb.Prepare(c.Driver, query, &statement) != duckdb.StateSuccess {
		return duckError(duckdb.PrepareError(statement))
	}
	for i, argument := range arguments {
		switch at := duckdb.IdxT(i + 1); argument := argument.(type) {
		case int64:
			duckdb.BindInt64(statement, at, argument)
		case string:
			duckdb.BindVarcharLength(statement, at, argument, duckdb.IdxT(len(argument)))
		}
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		duckdb.Interrupt(c.Driver)
		close(interrupted)
	})
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	state := duckdb.ExecutePrepared(statement, &result)
	if !stop() {
		<-interrupted // before the connection is closed
	}
	if state != duckdb.StateSuccess {
		return duckError(duckdb.ResultError(&result))
	}
	read(&result)
	return nil
}

// Exec implements [Conn].
func (c *DuckConn) Exec(ctx context.Context, statement string, arguments ...any) (changed int64, err error) {
	err = c.run(ctx, statement, arguments, func(result *duckdb.Result) { changed = int64(duckdb.RowsChanged(result)) })
	return changed, err
}

// Texts implements [Conn].
func (c *DuckConn) Texts(ctx context.Context, query string, arguments ...any) (rows [][]string, err error) {
	err = c.run(ctx, "SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM ("+query+")", arguments, func(result *duckdb.Result) {
		for chunk := duckdb.FetchChunk(*result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(*result) {
			some := make([][]string, duckdb.DataChunkGetSize(chunk))
			for column := range duckdb.ColumnCount(result) {
				cells := unsafe.Slice((*duckdb.StringT)(duckdb.VectorGetData(duckdb.DataChunkGetVector(chunk, column))), len(some))
				for row := range some {
					some[row] = append(some[row], duckdb.StringTData(&cells[row]))
				}
			}
			rows = append(rows, some...)
			duckdb.DestroyDataChunk(&chunk)
		}
	})
	return rows, err
}

// Close implements [Conn].
func (c *DuckConn) Close() {
	duckdb.Disconnect(&c.Driver)
	duckdb.Close(&c.handle)
	<-c.turn
}
