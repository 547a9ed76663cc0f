package input

import (
	"fmt"

	"github.com/weft/weft/internal/engine"
)

// The limits of what is read, in any format.
const (
	MaxRecordBytes = 64 << 20
	MaxColumns     = 100_000
)

// ErrorAt returns an error about one line of a source.
func ErrorAt(name string, line int64, format string, args ...any) error {
	return &engine.DataError{Place: engine.Place{Source: name, Line: line}, Err: fmt.Errorf(format, args...)}
}
