package database

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the database/sql driver "sqlite", in pure Go
)

// SQLitePool opens the file at a path, with the driver's parameters. No character of the path is taken for one of them.
func SQLitePool(path, parameters string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: parameters}
	return sql.Open("sqlite", address.String())
}

func openSQLite(ctx context.Context, path string, readOnly bool) (Conn, error) {
	parameters := fmt.Sprintf("_pragma=busy_timeout(%d)", LockTimeout.Milliseconds())
	info, err := os.Stat(path)
	isNew := err != nil || info.Size() == 0
	if readOnly {
		parameters += "&mode=ro"
	}
	pool, err := SQLitePool(path, parameters)
	if err != nil {
		return nil, err
	}
	conn, err := connect(ctx, pool)
	if err == nil && isNew && !readOnly {
		// With a write-ahead log, readers need not wait for a load. This fails if another process is setting it too.
		// Larger pages take fewer writes.
		_, _ = conn.Exec(ctx, "PRAGMA page_size = 16384; PRAGMA journal_mode = wal")
	}
	return conn, err
}
