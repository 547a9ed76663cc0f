// Package fault tells a wrong call, project or script, which is exit status 2, from a run that has failed.
package fault

import (
	"errors"
	"fmt"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
)

type wrong struct{ error }

func (w wrong) Unwrap() error { return w.error }

// Wrong marks an error as one of the call or the project. It leaves nil as it is.
func Wrong(err error) error {
	if err == nil {
		return nil
	}
	return wrong{err}
}

// Wrongf is [Wrong] for a formatted error.
func Wrongf(format string, args ...any) error { return wrong{fmt.Errorf(format, args...)} }

// IsWrong reports whether the call, the project or a script is wrong.
func IsWrong(err error) bool {
	return Has[wrong](err) || Has[dsl.Errors](err) || Has[*extracts.UnknownStreamError](err) ||
		errors.Is(err, extracts.ErrNotFound)
}

// Has reports whether an error is or wraps one of this type.
func Has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
