package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// PostgresConfig reads an address. It repeats no part of one that it refuses, because there is no telling where its
// password lies.
func PostgresConfig(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil || KindOf(address) != Postgres || hasStrayAt(address) {
		return nil, errors.New("cannot read the database's URL; write postgres://USER:PASSWORD@HOST/DATABASE, " + escapeAdvice)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	return config, nil
}

// PostgresConn is a connection to PostgreSQL.
type PostgresConn struct{ Driver *pgx.Conn }

func openPostgres(ctx context.Context, address string, readOnly bool) (Conn, error) {
	config, err := PostgresConfig(address)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "weft")
	if readOnly {
		config.RuntimeParams["default_transaction_read_only"] = "on"
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &PostgresConn{conn}, nil
}

// Run starts a statement. It names no prepared one, so that it works through a connection pooler.
func (c *PostgresConn) Run(ctx context.Context, statement string, arguments []any) *pgconn.ResultReader {
	texts := make([][]byte, len(arguments))
	for i, argument := range arguments {
		texts[i] = fmt.Append([]byte{}, argument)
	}
	return c.Driver.PgConn().ExecParams(ctx, statement, texts, nil, nil, nil)
}

// Exec implements [Conn].
func (c *PostgresConn) Exec(ctx context.Context, statement string, arguments ...any) (int64, error) {
	result := c.Run(ctx, statement, arguments).Read()
	return result.CommandTag.RowsAffected(), result.Err
}

// Texts implements [Conn].
func (c *PostgresConn) Texts(ctx context.Context, query string, arguments ...any) ([][]string, error) {
	result := c.Run(ctx, query, arguments).Read()
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], string(cell))
		}
	}
	return rows, result.Err
}

// Close implements [Conn].
func (c *PostgresConn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.Driver.Close(ctx)
}
