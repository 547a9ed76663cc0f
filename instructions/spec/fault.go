package spec

import (
	"errors"

	"github.com/weft/weft/internal/expression"
)

// MaxFaults is how many faults are reported at once. Nothing looks for more, since each may take a search for a
// suggestion.
const MaxFaults = 100

// Fault is an error in a script.
type Fault struct {
	At      Position
	Message string
}

// faultsOf places the errors of an expression that starts at base.
func faultsOf(base Position, err error) []Fault {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var faults []Fault
		for _, one := range joined.Unwrap() {
			faults = append(faults, faultsOf(base, one)...)
		}
		return faults
	}
	if placed, ok := errors.AsType[*expression.Error](err); ok {
		return []Fault{{base + Position(placed.Offset), placed.Message}}
	}
	return []Fault{{base, err.Error()}}
}
