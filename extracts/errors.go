package extracts

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/durable"
)

// FormatVersion is the version of the store's files that this release writes, and the newest that it reads.
const FormatVersion = 1

var (
	// ErrNotFound is wrapped by the error for an extract or revision that the store does not hold.
	ErrNotFound = errors.New("no such extract")
	// ErrDeleted is wrapped by the error for an extract that was there when a run began, and is no longer.
	ErrDeleted = errors.New("was deleted while it was in use")
)

func deletedMeanwhile(name string) error { return fmt.Errorf("%s %w; try again", name, ErrDeleted) }

func notFound(name string) error {
	stream, _, _ := strings.Cut(name, "@")
	return fmt.Errorf("%w: %s; `weft list %s` shows those that there are", ErrNotFound, name, stream)
}

// DamageError says that a file of the store is not what was committed.
type DamageError struct {
	// Of is an extract or a stream.
	Of      string
	File    string
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged: %s %s; restore the file from a backup, and run `weft verify` to check the rest",
		e.Of, e.File, e.Problem)
}

// WriteError says that the store could not be written. Trying again may help.
type WriteError = durable.WriteError

// NeededError refuses to delete an extract that others were built from.
type NeededError struct {
	Extract    string
	Dependants []string
}

func (e *NeededError) Error() string {
	const maxListed = 50
	list := strings.Join(e.Dependants[:min(len(e.Dependants), maxListed)], ", ")
	if rest := len(e.Dependants) - maxListed; rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return fmt.Sprintf("%s cannot be deleted, because it went into %s; delete what depends on it first, or along with it",
		e.Extract, list)
}

func checkVersion(name string, version int) error {
	if version > FormatVersion {
		return fmt.Errorf("%s has store format version %d, and this weft reads up to version %d; upgrade weft",
			name, version, FormatVersion)
	}
	return nil
}
