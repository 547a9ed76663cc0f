package extracts

import (
	"errors"
	"fmt"
)

// formatVersion is the version of the store's files that this release writes, and the newest that it reads.
const formatVersion = 2

var (
	// ErrNotFound is wrapped by the error for an extract or revision that the store does not hold.
	ErrNotFound = errors.New("no such extract")
	// ErrNoData is wrapped by the error for reading the rows of a failed extract.
	ErrNoData = errors.New("has no data, because its fetch failed")
	// ErrDeleted is wrapped by the error for an extract that was there when a run began, and is no longer.
	ErrDeleted = errors.New("was deleted while it was in use")
)

func deletedMeanwhile(name string) error { return fmt.Errorf("%s %w; try again", name, ErrDeleted) }

func notFound(name string) error { return fmt.Errorf("%w: %s", ErrNotFound, name) }

// DamageError says that a file of the store is not what was committed.
type DamageError struct {
	// Of is an extract or a stream.
	Of      string
	File    string
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged: %s %s; restore the file from a backup", e.Of, e.File, e.Problem)
}

func checkVersion(name string, version int) error {
	if version > formatVersion {
		return fmt.Errorf("%s has store format version %d, and this weft reads up to version %d; upgrade weft",
			name, version, formatVersion)
	}
	return nil
}
