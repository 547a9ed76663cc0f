// Package database connects to the databases that weft loads and queries. Its own errors repeat no part of an address,
// but those of a server may, so callers hide their secrets in them.
package database

import (
	"context"
	"path/filepath"
	"strings"
	"time"
)

// Kind is a make of database.
type Kind string

// The kinds. MySQL stands for MariaDB too.
const (
	Postgres Kind = "PostgreSQL"
	MySQL    Kind = "MySQL"
	SQLite   Kind = "SQLite"
	DuckDB   Kind = "DuckDB"
)

const (
	connectTimeout = 10 * time.Second
	// LockTimeout is how long weft waits for a table or a file that someone else holds.
	LockTimeout = time.Minute
)

// KindOf returns the kind of database that an address or a path names, or nothing.
func KindOf(address string) Kind {
	if scheme, _, isAddress := strings.Cut(address, "://"); isAddress {
		return map[string]Kind{"postgres": Postgres, "postgresql": Postgres, "mysql": MySQL}[strings.ToLower(scheme)]
	}
	return map[string]Kind{".sqlite": SQLite, ".sqlite3": SQLite, ".duckdb": DuckDB}[strings.ToLower(filepath.Ext(address))]
}

// Conn is one connection. Closing it rolls back its transaction. Arguments are strings and int64s.
type Conn interface {
	// Exec runs one statement, and returns how many rows it changed.
	Exec(ctx context.Context, statement string, arguments ...any) (int64, error)
	// Texts returns a small result. NULL is the empty text.
	Texts(ctx context.Context, query string, arguments ...any) ([][]string, error)
	Close()
}

// Streamer is a [Conn] that can give a result of any size, row by row. The cells last only as long as the call.
type Streamer interface {
	Stream(ctx context.Context, query string, arguments []any, visit func(cells []string) error) error
}

// Check returns what is wrong with the address of a database, without connecting to it.
func Check(address string) (err error) {
	switch KindOf(address) {
	case Postgres:
		_, err = PostgresConfig(address)
	case MySQL:
		_, err = mysqlConfig(address)
	case DuckDB:
		err = errNoDuckDB
	}
	return err
}

// Open connects to the database at an address of a known kind. The result is a [*PostgresConn], a [*SQLConn] or a
// [*DuckConn]. A file is created unless it is opened for reading only.
func Open(ctx context.Context, address string, readOnly bool) (Conn, error) {
	return map[Kind]func(context.Context, string, bool) (Conn, error){
		Postgres: openPostgres, MySQL: openMySQL, SQLite: openSQLite, DuckDB: openDuckDB,
	}[KindOf(address)](ctx, address, readOnly)
}

// QuoteName returns a name as SQL has it. Connections to MySQL accept that too, unless they are for reading only.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

const escapeAdvice = "with %40 for @, %2F for /, %3F for ?, %23 for # and %25 for % inside a part"

// hasStrayAt reports whether an address has an @ after its first delimiter. Part of a password would then be taken for
// a host's name, and be shown.
func hasStrayAt(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	return strings.Contains(rest[strings.IndexAny(rest, "@/?#")+1:], "@")
}
