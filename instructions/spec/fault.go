package spec

import (
	"errors"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/expression"
)

// faultsOf places the errors of an expression that starts at base.
func faultsOf(base Position, err error) diagnostic.List {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var faults diagnostic.List
		for _, one := range joined.Unwrap() {
			faults = append(faults, faultsOf(base, one)...)
		}
		return faults
	}
	if placed, ok := errors.AsType[*expression.Error](err); ok {
		return diagnostic.List{diagnostic.Errorf(shift(base, placed.Offset), "%s", placed.Message)}
	}
	return diagnostic.List{diagnostic.Errorf(base, "%v", err)}
}

func shift(at Position, by int) Position {
	at.Start += int32(by)
	return at
}
