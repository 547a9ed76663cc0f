package project

import (
	"errors"
	"fmt"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
)

// WrongError says that the call or the project is wrong.
type WrongError struct{ Err error }

func (e *WrongError) Error() string { return e.Err.Error() }

func (e *WrongError) Unwrap() error { return e.Err }

// Wrongf formats a [*WrongError].
func Wrongf(format string, args ...any) error { return &WrongError{fmt.Errorf(format, args...)} }

// SourceError says that a stream's source gave no file. Nothing was stored. It holds no secret.
type SourceError struct {
	Stream  string
	Message string
}

func (e *SourceError) Error() string {
	return fmt.Sprintf("the source of %q failed: %s", e.Stream, e.Message)
}

// ExportError says that an extract is committed, but its export is not written. Fetching its slot again writes it.
type ExportError struct {
	Extract, Path string
	Err           error
}

func (e *ExportError) Error() string {
	return fmt.Sprintf("%s is stored, but its export failed: %v; mend that and run `weft rerun %[1]s --as-recorded`, "+
		"which writes %[3]s", e.Extract, e.Err, e.Path)
}

// RefreshError says that a computed stream could not follow its inputs, whose extracts stay.
type RefreshError struct {
	Stream string
	Err    error
}

func (e *RefreshError) Error() string {
	return fmt.Sprintf("the computed stream %q is not up to date: %v", e.Stream, e.Err)
}

// IsWrong reports whether the call, the project or a script is wrong, as opposed to a run having failed.
func IsWrong(err error) bool {
	return has[*WrongError](err) || has[dsl.Errors](err) || has[*extracts.UnknownStreamError](err) ||
		errors.Is(err, extracts.ErrNotFound)
}

// IsPassing reports whether trying again later may help, with no change to the project or its data.
func IsPassing(err error) bool {
	return has[*SourceError](err) || has[*ExportError](err) || has[*extracts.WriteError](err) ||
		errors.Is(err, extracts.ErrDeleted)
}

func has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
