package database

import (
	"context"
	"database/sql"
)

// SQLConn is a connection to MySQL or SQLite. It is never silently replaced by another.
type SQLConn struct {
	Driver *sql.Conn
	pool   *sql.DB
}

// connect takes one connection of a pool, and runs some first statements on it.
func connect(ctx context.Context, pool *sql.DB, statements ...string) (Conn, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		_ = pool.Close()
		return nil, err
	}
	c := &SQLConn{conn, pool}
	for _, statement := range statements {
		if _, err := c.Exec(ctx, statement); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// Exec implements [Conn].
func (c *SQLConn) Exec(ctx context.Context, statement string, arguments ...any) (int64, error) {
	result, err := c.Driver.ExecContext(ctx, statement, arguments...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Texts implements [Conn].
func (c *SQLConn) Texts(ctx context.Context, query string, arguments ...any) (rows [][]string, err error) {
	result, err := c.Driver.QueryContext(ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	names, err := result.Columns()
	if err != nil {
		return nil, err
	}
	cells, into := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range cells {
		into[i] = &cells[i]
	}
	for result.Next() {
		if err := result.Scan(into...); err != nil {
			return nil, err
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.String
		}
		rows = append(rows, row)
	}
	return rows, result.Err()
}

// Close implements [Conn].
func (c *SQLConn) Close() {
	_ = c.Driver.Close()
	_ = c.pool.Close()
}
