//go:build !cgo

package source

import (
	"context"
	"errors"

	"github.com/weft/weft/cmd/weft/internal/database"
)

// readDuckDB is never reached, since this build cannot open the file.
func readDuckDB(context.Context, database.Conn, query, *result) error { return errors.ErrUnsupported }
