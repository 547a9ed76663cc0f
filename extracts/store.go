package extracts

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-billy/v5"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/internal/phrase"
)

// The names of the store's files. No stream's name starts with a dot.
const (
	journalFile  = "journal"
	deletingFile = ".deleting"
	stagingDir   = "staging"
	manifestFile = "manifest.json"
	dataFile     = "data.csv"
	indexFile    = "blocks.bin"
	receivedStem = "received"
	partsDir     = "parts"
	listFile     = "parts.json" + packedSuffix
	freedFile    = "freed.json" + packedSuffix
	savedFile    = "history.cache"
	packedSuffix = ".zst"
)

const maxNameBytes = 100

// Store holds the extracts of some streams. Any number of goroutines and processes may use one store at once.
type Store struct {
	// Histories has the rule of each stream with a history, and Zone is that of their days. Set them before the first use.
	Histories map[string]history.Rule
	Zone      *time.Location

	fs     durable.FS
	dir    string
	parsed parsedLines
}

// Open returns the store in a folder, which the first commit creates.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &Store{fs: durable.OnDisk(dir), dir: dir}, nil
}

// New returns the store on a file system. Commits survive a power cut if its files have a Sync method.
func New(files billy.Filesystem) *Store { return &Store{fs: durable.On(files), dir: files.Root()} }

// CheckName returns an error unless name can be that of a stream, and so of a folder on any system.
func CheckName(name string) error {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}
	if !filepath.IsLocal(name) || len(name) > maxNameBytes || strings.ContainsFunc(name, foreign) ||
		strings.Trim(name, ".-") != name {
		return fmt.Errorf("%s cannot be a name; use up to %d letters, digits and underscores, with - or . only inside",
			phrase.Quote(name), maxNameBytes)
	}
	return nil
}

// Streams returns the names of the streams that have a folder, in order.
func (s *Store) Streams() ([]string, error) {
	if err := s.fs.CheckLink("."); err != nil {
		return nil, err
	}
	names, err := s.fs.Folders(".")
	return slices.DeleteFunc(names, func(name string) bool { return CheckName(name) != nil }), err
}

// streamDir is a stream's folder in a store.
type streamDir struct {
	store *Store
	// stream is as the store calls it, and knownAs as its reader does, which for a mounted one is MOUNT/STREAM.
	stream, knownAs string
}

// reopen returns the stream as it is now.
func (d streamDir) reopen() (*View, error) { return d.store.View(d.stream) }

// folder is where one revision of an extract lies.
func folder(stream string, number, revision int) string {
	return path.Join(stream, fmt.Sprintf("%06d.%d", number, revision))
}

// staging is the folder inside which a revision's folder is built.
func staging(folder string) string { return path.Join(path.Dir(folder), stagingDir, path.Base(folder)) }

// parseFolder is the reverse of the last part of [folder].
func parseFolder(name string) (number, revision int, ok bool) {
	_, err := fmt.Sscanf(name, "%d.%d", &number, &revision)
	return number, revision, err == nil && folder("", number, revision) == name
}
