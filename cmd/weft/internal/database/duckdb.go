//go:build cgo

package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/duck"
	"github.com/weft/weft/internal/durable"
)

var errNoDuckDB error

// duckFiles has a channel with one place for each file. DuckDB's lock keeps out only other processes.
var duckFiles sync.Map

// DuckConn is a DuckDB file, with one connection.
type DuckConn struct {
	db   *duck.DB
	turn chan struct{}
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
	var settings []duck.Setting
	if readOnly {
		settings = []duck.Setting{{"access_mode", "READ_ONLY"}, {"enable_external_access", "false"}}
	} else if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		// By default, only DuckDB 2.0 and later could open the new file. One that exists keeps its version.
		settings = []duck.Setting{{"storage_compatibility_version", "v1.0.0"}}
		createDuckDB(durable.FollowLinks(path), settings)
	}
	for deadline := time.Now().Add(LockTimeout); ; time.Sleep(20 * time.Millisecond) {
		if c.db, err = duck.Open(path, duckError, settings...); err == nil {
			return c, nil
		}
		if !strings.Contains(err.Error(), "Could not set lock") || time.Now().After(deadline) || ctx.Err() != nil {
			<-c.turn
			return nil, err
		}
	}
}

// createDuckDB makes a file appear whole. DuckDB itself creates it empty and only then locks it, so another process that
// comes between, or a kill, would leave a file that nobody can open. Any error here is met again when it is opened.
func createDuckDB(path string, settings []duck.Setting) {
	draft := filepath.Join(filepath.Dir(path), ".weft-"+rand.Text()+".tmp")
	defer os.Remove(draft)
	if db, err := duck.Open(draft, duckError, settings...); err == nil {
		db.Close()
		_ = os.Link(draft, path)
	}
}

// duckError leaves out the lines that quote the statement.
func duckError(message string) error {
	first, _, _ := strings.Cut(message, "\n")
	return errors.New(first)
}

// Exec implements [Conn].
func (c *DuckConn) Exec(ctx context.Context, statement string, arguments ...any) (int64, error) {
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	defer c.db.InterruptOn(ctx)()
	return c.db.Exec(statement, arguments...)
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
	defer c.db.InterruptOn(ctx)()
	err := c.db.Stream("SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM (\n"+query+"\n)", arguments, visit)
	return cmp.Or(context.Cause(ctx), err)
}

// Close implements [Conn].
func (c *DuckConn) Close() {
	c.db.Close()
	<-c.turn
}
