package fetch

import (
	"errors"
	"fmt"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
)

// ExportError says that an extract is committed, but its export is not written. Fetching its slot again writes it.
type ExportError struct {
	Extract extracts.Ref
	Path    string
	Err     error
}

func (e *ExportError) Error() string {
	return fmt.Sprintf("%s is stored, but its export failed: %v; then run `weft rerun %[1]s --as-recorded` to write it",
		e.Extract, e.Err)
}

// RefreshError says that a computed stream could not follow its inputs, whose extracts stay.
type RefreshError struct {
	Stream string
	Err    error
}

func (e *RefreshError) Error() string {
	return fmt.Sprintf("the computed stream %q is not up to date: %v", e.Stream, e.Err)
}

// IsTransient reports whether trying again later may help, with no change to the project or its data.
func IsTransient(err error) bool {
	return errs.Has[*source.Error](err) || errs.Has[*ExportError](err) || errs.Has[*durable.WriteError](err) ||
		errors.Is(err, extracts.ErrDeleted)
}
