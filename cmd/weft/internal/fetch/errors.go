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

// RemakeError says which of several extracts could not be made.
type RemakeError struct {
	Stream string
	// Number is 0 if the extract does not exist. From is set if it is computed.
	Number int
	From   extracts.Start
	Err    error
}

func (e *RemakeError) name() string {
	if e.Number == 0 {
		return fmt.Sprintf("the result of %q for %s", e.Stream, extracts.Name(e.From.Stream, e.From.Number))
	}
	return extracts.Name(e.Stream, e.Number)
}

func (e *RemakeError) Error() string { return fmt.Sprintf("cannot make %s: %v", e.name(), e.Err) }

func (e *RemakeError) Unwrap() error { return e.Err }

// firstOfEach joins errors. Of extracts that fail in the same words, it gives the error once, and then their names.
func firstOfEach(failures []error) error {
	var distinct []error
	alike := map[string][]string{}
	for _, err := range failures {
		if e, ok := errors.AsType[*RemakeError](err); ok {
			if alike[e.Err.Error()] = append(alike[e.Err.Error()], e.name()); len(alike[e.Err.Error()]) > 1 {
				continue
			}
		}
		distinct = append(distinct, err)
	}
	for i, err := range distinct {
		if e, ok := errors.AsType[*RemakeError](err); ok && len(alike[e.Err.Error()]) > 1 {
			distinct[i] = fmt.Errorf("%w\nand likewise %s", err, strings.Join(alike[e.Err.Error()][1:], ", "))
		}
	}
	return errors.Join(distinct...)
}

// IsTransient reports whether trying again later may help, with no change to the project or its data.
func IsTransient(err error) bool {
	return errs.Has[*source.Error](err) || errs.Has[*ExportError](err) || errs.Has[*durable.WriteError](err) ||
		errors.Is(err, extracts.ErrDeleted)
}
