package scheduler

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the database/sql driver "sqlite", in pure Go

	"github.com/weft/weft/cmd/weft/internal/errs"
)

// StateDir is the folder of `weft serve` in the store. No stream's name starts with a dot.
const StateDir = ".scheduler"

const (
	nameFile   = "queue-name"
	sqliteFile = "queue.sqlite"

	connectTimeout = 10 * time.Second
	maxConnections = 4
)

// database is SQLite or PostgreSQL.
type database struct {
	*sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// shared says that it is PostgreSQL.
	shared bool
}

// queueName returns the name of a store's queue, and makes one up for a new store. The name lies in the store so that
// exactly the workers that share a store share a queue, and several projects can use one database.
func queueName(store string) (string, error) {
	path := filepath.Join(store, StateDir, nameFile)
	text, err := os.ReadFile(path)
	if name := strings.TrimSpace(string(text)); name != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return name, err
	}
	name := "weft_" + strings.ToLower(rand.Text()[:12])
	return name, writeSynced(path, name+"\n")
}

func writeSynced(path, text string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

func openSQLite(store string) (*database, error) {
	path := filepath.ToSlash(filepath.Join(store, StateDir, sqliteFile))
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and River's driver asks for this
	return &database{DB: db, driver: riversqlite.New(db)}, nil
}

// openPostgres repeats no part of an address that it refuses, because there is no telling where its password lies.
func openPostgres(address string) (*database, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	// An @ after the first delimiter means that part of a password would be taken for a host's name, and be shown.
	afterDelimiter := rest[strings.IndexAny(rest, "@/?#")+1:]
	config, err := pgx.ParseConfig(address)
	if err != nil || scheme != "postgres" && scheme != "postgresql" || strings.Contains(afterDelimiter, "@") {
		return nil, errs.Usagef("cannot read the database's URL; write postgres://USER:PASSWORD@HOST/DATABASE, " +
			"with %%40 for @, %%2F for /, %%3F for ?, %%23 for # and %%25 for %% inside a part")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return &database{DB: db, driver: riverdatabasesql.New(db), shared: true}, nil
}

// exclusively calls do in a transaction while no other worker is in one of that name.
func (d *database) exclusively(ctx context.Context, name string, do func(*sql.Tx) error) error {
	tx, err := d.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
	if d.shared {
		// The time limit frees the lock of a worker that has frozen or lost its network.
		_, err := tx.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '20s', true),
			pg_advisory_xact_lock(hashtext($1))`, name)
		if err != nil {
			return err
		}
	}
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// now returns the server's time where there is a server, so that workers agree on it whatever their clocks say.
func (d *database) now(ctx context.Context, tx *sql.Tx, local func() time.Time) (now time.Time, err error) {
	if !d.shared {
		return local(), nil
	}
	err = tx.QueryRowContext(ctx, "SELECT clock_timestamp()").Scan(&now)
	return now, err
}
