//go:build !cgo

package sql

import (
	"errors"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
)

// Available says whether this build can run a query.
const Available = false

var errNoCgo = errors.New("this weft was built without cgo, so it lacks sql; " +
	"build it with CGO_ENABLED=1 and a C compiler")

func vet(string, map[string]string, func(string) bool) error { return errNoCgo }

func mayRead(string, []spec.Input) func(string) bool { return nil }

func execute(*engine.Run, string, []namedRows, *expression.Scope) (engine.Rows, error) {
	return engine.Rows{}, errNoCgo
}
