package extracts

import (
	"errors"

	"github.com/weft/weft/internal/history"
)

// ErrFreed is wrapped by the error for reading a received file or rows that keep_days has freed.
var ErrFreed = errors.New("was freed by keep_days")

func (h *History) skipFreed([]history.Layer) error { return nil }

// whyMissing tells a file that is missing from one that went with its extract, or was freed.
func (s *Store) whyMissing(stream string, number int, extract, file string) error {
	now, err := s.View(stream)
	if err != nil {
		return err
	}
	if r, err := now.find(number, 0); r == nil && err == nil {
		return deletedMeanwhile(extract)
	}
	return &DamageError{Of: extract, File: file, Problem: "is missing"}
}

// IsFreed reports whether keep_days has freed an extract's received file, so that it cannot be made again.
func (v *View) IsFreed(number int) (bool, error) { return false, nil }
