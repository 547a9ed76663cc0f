// Package databasetest gives tests an empty database of each kind. WEFT_TEST_DATABASE and WEFT_TEST_MYSQL hold the URLs
// of a PostgreSQL and of a MySQL or MariaDB server on which they may create databases.
package databasetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/database"
)

// Each runs a test on a new database of each kind, in parallel, and skips those that are not to be had.
func Each(t *testing.T, test func(t *testing.T, address string)) {
	t.Helper()
	for _, kind := range []database.Kind{database.Postgres, database.MySQL, database.SQLite, database.DuckDB} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, New(t, kind))
		})
	}
}

// New returns the address of an empty database, which is removed after the test. It skips the test if there is no server.
func New(t testing.TB, kind database.Kind) string {
	t.Helper()
	variable := map[database.Kind]string{database.Postgres: "WEFT_TEST_DATABASE", database.MySQL: "WEFT_TEST_MYSQL"}[kind]
	if variable == "" {
		path := filepath.Join(t.TempDir(), "test."+strings.ToLower(string(kind)))
		if err := database.Check(path); err != nil {
			t.Skip(err)
		}
		return path
	}
	server := os.Getenv(variable)
	if server == "" {
		t.Skipf("set %s to the URL of a %s server", variable, kind)
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatalf("%s is no URL", variable)
	}
	name, force := "weft_"+strings.ToLower(rand.Text()[:12]), map[database.Kind]string{database.Postgres: " (FORCE)"}[kind]
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+force) })
	address.Path = "/" + name
	return address.String()
}

func open(t testing.TB, address string) database.Conn {
	t.Helper()
	conn, err := database.Open(context.Background(), address, false)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

// Exec runs statements on a connection of their own. Names go in double quotes, also for MySQL.
func Exec(t testing.TB, address string, statements ...string) {
	t.Helper()
	conn := open(t, address)
	defer conn.Close()
	for _, statement := range statements {
		if _, err := conn.Exec(context.Background(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Texts runs a query on a connection of its own.
func Texts(t testing.TB, address, query string) [][]string {
	t.Helper()
	conn := open(t, address)
	defer conn.Close()
	rows, err := conn.Texts(context.Background(), query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return rows
}
