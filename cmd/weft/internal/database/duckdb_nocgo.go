//go:build !cgo

package database

import (
	"context"
	"errors"
)

var errNoDuckDB = errors.New("this weft was built without cgo, so it lacks DuckDB; build it with CGO_ENABLED=1 and a C compiler")

func openDuckDB(context.Context, string, bool) (Conn, error) { return nil, errNoDuckDB }
