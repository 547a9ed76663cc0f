//go:build cgo

package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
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
	conn   duckdb.Connection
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
	if duckdb.Connect(c.handle, &c.conn) != duckdb.StateSuccess {
		return errors.New("DuckDB cannot start a connection")
	}
	return nil
}

// duckError leaves out the lines that quote the statement.
func duckError(message string) error {
	first, _, _ := strings.Cut(message, "\n")
	return errors.New(first)
}

// run runs one statement with one of DuckDB's functions for that, and calls read on its result.
func (c *DuckConn) run(ctx context.Context, query string, arguments []any,
	execute func(duckdb.PreparedStatement, *duckdb.Result) duckdb.State, read func(*duckdb.Result) error,
) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var statement duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&statement)
	if duckdb.Prepare(c.conn, query, &statement) != duckdb.StateSuccess {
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
		duckdb.Interrupt(c.conn)
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted // before the connection is closed
		}
	}()
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if execute(statement, &result) != duckdb.StateSuccess {
		return duckError(duckdb.ResultError(&result))
	}
	return read(&result)
}

// Exec implements [Conn].
func (c *DuckConn) Exec(ctx context.Context, statement string, arguments ...any) (changed int64, err error) {
	err = c.run(ctx, statement, arguments, duckdb.ExecutePrepared, func(result *duckdb.Result) error {
		changed = int64(duckdb.RowsChanged(result))
		return nil
	})
	return changed, err
}

// Texts implements [Conn].
func (c *DuckConn) Texts(ctx context.Context, query string, arguments ...any) (rows [][]string, err error) {
	err = c.Stream(ctx, query, arguments, func(cells []string) error {
		for i := range cells {
			cells[i] = strings.Clone(cells[i])
		}
		rows = append(rows, slices.Clone(cells))
		return nil
	})
	return rows, err
}

// Stream implements [Streamer]. The database turns every cell into text, which is exact for all its types.
func (c *DuckConn) Stream(ctx context.Context, query string, arguments []any, visit func(cells []string) error) error {
	query = "SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM (\n" + query + "\n)"
	return c.run(ctx, query, arguments, duckdb.ExecutePreparedStreaming, func(result *duckdb.Result) error {
		for chunk := duckdb.FetchChunk(*result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(*result) {
			if err := cmp.Or(visitChunk(chunk, visit), context.Cause(ctx)); err != nil {
				return err
			}
		}
		if message := duckdb.ResultError(result); message != "" {
			return duckError(message)
		}
		return context.Cause(ctx)
	})
}

// duckText is a duckdb_string_t: a short text itself, or the start and the address of a longer one. The bindings would
// make a call into C for each.
type duckText struct {
	length uint32
	start  [4]byte
	rest   uintptr
}

func (t *duckText) String() string {
	if t.length <= 12 {
		return unsafe.String(&t.start[0], t.length)
	}
	return unsafe.String(*(**byte)(unsafe.Pointer(&t.rest)), t.length)
}

func visitChunk(chunk duckdb.DataChunk, visit func(cells []string) error) error {
	defer duckdb.DestroyDataChunk(&chunk)
	size, cells := int(duckdb.DataChunkGetSize(chunk)), make([]string, duckdb.DataChunkGetColumnCount(chunk))
	vectors := make([][]duckText, len(cells))
	for i := range vectors {
		vectors[i] = unsafe.Slice((*duckText)(duckdb.VectorGetData(duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i)))), size)
	}
	for row := range size {
		for i, vector := range vectors {
			cells[i] = vector[row].String()
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return nil
}

// Close implements [Conn].
func (c *DuckConn) Close() {
	duckdb.Disconnect(&c.conn)
	duckdb.Close(&c.handle)
	<-c.turn
}
