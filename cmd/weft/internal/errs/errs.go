// Package errs tells a usage error (a mistake in the call, the project or a script, exit status 2) from a failed run.
package errs

import (
	"errors"
	"fmt"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Every part of the command imports this package, so its tests get the same messages as its users.
func init() { phrase.CommandLine = true }

type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Usage marks an error as one of the call or the project. It leaves nil as it is.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Usagef is [Usage] for a formatted error.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// IsUsage reports whether the call, the project or a script is wrong.
func IsUsage(err error) bool {
	return Has[usageError](err) || Has[dsl.Errors](err) || Has[*extracts.UnknownStreamError](err) ||
		errors.Is(err, extracts.ErrNotFound)
}

// WithAdvice returns an error's text, and the command that helps with it. Libraries know no commands.
func WithAdvice(err error) string {
	switch {
	case errors.Is(err, extracts.ErrNotFound):
		return err.Error() + "\nRun `weft list STREAM` to see a stream's extracts."
	case errors.Is(err, extracts.ErrNoData):
		return err.Error() + "\nRun `weft show STREAM@N` to see why."
	case Has[*extracts.DamageError](err):
		return err.Error() + "\nRun `weft verify` to check the rest of the store."
	}
	return err.Error()
}

// Has reports whether an error is or wraps one of this type.
func Has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
