package extracts

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/internal/phrase"
)

// FileCatalog is a [Catalog] in which a file stands for whatever extracts of a stream would be chosen.
type FileCatalog struct {
	// Open opens the file of a stream. It may be replaced before the first use.
	Open func(stream, path string) (*format.File, error)

	paths    map[string]string
	fallback Catalog

	mu     sync.Mutex
	opened map[string]*format.File
}

// Files returns the catalog of these files, by stream name. Other streams come from fallback, which may be nil.
// A file is opened only if it is asked for. Close the result.
func Files(paths map[string]string, settings format.Settings, fallback Catalog) *FileCatalog {
	open := func(_, path string) (*format.File, error) { return format.Open(path, settings) }
	return &FileCatalog{Open: open, paths: paths, fallback: fallback, opened: map[string]*format.File{}}
}

// Choose implements [Catalog].
func (f *FileCatalog) Choose(stream string, c Choice) ([]Chosen, error) {
	path, ok := f.paths[stream]
	if !ok {
		return f.chooseElsewhere(stream, c)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.opened[stream] == nil {
		file, err := f.Open(stream, path)
		if err != nil {
			return nil, err
		}
		f.opened[stream] = file
	}
	return []Chosen{{Used{Stream: stream, Name: path, Why: "given as a file"}, handle.Of(f.opened[stream].Stream())}}, nil
}

func (f *FileCatalog) chooseElsewhere(stream string, c Choice) ([]Chosen, error) {
	unknown := &UnknownStreamError{Stream: stream}
	if f.fallback != nil {
		if chosen, err := f.fallback.Choose(stream, c); !errors.As(err, &unknown) {
			return chosen, err
		}
	}
	known := slices.Concat(slices.Sorted(maps.Keys(f.paths)), unknown.Known)
	return nil, &UnknownStreamError{stream, known, phrase.Advice("give it with --stream "+stream+"=FILE", "give a file for it")}
}

// Earlier implements [Catalog].
func (f *FileCatalog) Earlier() ([]Chosen, error) {
	if f.fallback == nil {
		return nil, nil
	}
	return f.fallback.Earlier()
}

// Skipped returns, by path, what was left out of the files that were read.
func (f *FileCatalog) Skipped() map[string][]format.Skipped {
	skipped := map[string][]format.Skipped{}
	for stream, file := range f.opened {
		if some := file.Skipped(); len(some) > 0 {
			skipped[f.paths[stream]] = some
		}
	}
	return skipped
}

// Close closes the files.
func (f *FileCatalog) Close() error {
	var err error
	for _, file := range f.opened {
		err = errors.Join(err, file.Close())
	}
	return err
}
