package fetch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
)

// ExportError says that an extract is committed, but one of its destinations lacks it. The next fetch tries again.
type ExportError struct {
	// Extract has no number, and To is empty, if weft could not find out or note what is due.
	Extract extracts.Ref
	To      string
	Err     error
}

func (e *ExportError) Error() string {
	if e.To == "" {
		return fmt.Sprintf("cannot keep track of the exports of %q: %v", e.Extract.Stream, e.Err)
	}
	return fmt.Sprintf("%s is stored, but its export failed: %v; the next fetch tries again, as does `weft rerun %[1]s --as-recorded`",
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

// remakeError says which of several extracts could not be made, and which others failed in the same words.
type remakeError struct {
	name     string
	err      error
	likewise []string
}

func (e *remakeError) Error() string {
	if len(e.likewise) > 0 {
		return fmt.Sprintf("cannot make %s: %v\nand likewise %s", e.name, e.err, strings.Join(e.likewise, ", "))
	}
	return fmt.Sprintf("cannot make %s: %v", e.name, e.err)
}

func (e *remakeError) Unwrap() error { return e.err }

// firstOfEach joins errors. Of extracts that fail in the same words, it gives the error once, and then their names.
func firstOfEach(failures []error) error {
	var distinct []error
	byText := map[string]*remakeError{}
	for _, err := range failures {
		if e, ok := errors.AsType[*remakeError](err); ok {
			if first := byText[e.err.Error()]; first != nil {
				first.likewise = append(first.likewise, e.name)
				continue
			}
			byText[e.err.Error()] = e
		}
		distinct = append(distinct, err)
	}
	return errors.Join(distinct...)
}

// IsTransient reports whether trying again later may help, with no change to the project or its data.
func IsTransient(err error) bool {
	return errs.Has[*source.Error](err) || errs.Has[*ExportError](err) || errs.Has[*durable.WriteError](err) ||
		errors.Is(err, extracts.ErrDeleted)
}
