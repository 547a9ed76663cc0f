package destination

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// maxNameBytes is the longest name that common file systems take.
const maxNameBytes = 255

// Placeholder returns what stands for a value of SplitBy in To.
func (s Settings) Placeholder() string { return "{" + s.SplitBy + "}" }

func (t *Target) pathOf(name string) string { return strings.ReplaceAll(t.file, t.Placeholder(), name) }

// nameOf returns a value as part of a file's name, which is the same on all systems and stays in its folder.
func nameOf(value string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, value)
	// A first point hides a file, and Windows drops a last point or space.
	start, end := len(name)-len(strings.TrimLeft(name, ".")), len(strings.TrimRight(name, ". "))
	if start >= end {
		return strings.Repeat("_", max(len(name), 1))
	}
	name = strings.Repeat("_", start) + name[start:end] + strings.Repeat("_", len(name)-end)
	if stem, _, _ := strings.Cut(strings.ToUpper(name), "."); isDevice(stem) {
		return "_" + name
	}
	return name
}

// isDevice reports whether Windows takes a name in capitals for that of a device.
func isDevice(name string) bool {
	if len(name) == 4 && name[3] >= '1' && name[3] <= '9' {
		return name[:3] == "COM" || name[:3] == "LPT"
	}
	return name == "CON" || name == "PRN" || name == "AUX" || name == "NUL"
}

// namesOf returns the name of each value, unless one is too long or two would be one file on some system.
func (t *Target) namesOf(values []string) ([]string, error) {
	taken := make(map[string]string, len(values))
	for _, value := range slices.Sorted(slices.Values(values)) { // so that an error does not depend on timing
		name := nameOf(value)
		if other, ok := taken[engine.FoldName(name)]; ok {
			return nil, fmt.Errorf("split_by: the values %s and %s of %s would share a file; make them one value, or two names",
				phrase.Quote(other), phrase.Quote(value), phrase.Quote(t.SplitBy))
		}
		taken[engine.FoldName(name)] = value
		for element := range strings.SplitSeq(filepath.ToSlash(t.pathOf(name)), "/") {
			if len(element) > maxNameBytes {
				return nil, fmt.Errorf("split_by: the value %s of %s makes a name of over %d bytes; shorten it",
					phrase.Quote(value), phrase.Quote(t.SplitBy), maxNameBytes)
			}
		}
	}
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = nameOf(value)
	}
	return names, nil
}

// claim records that the files of these names are the export's own, and removes those that it had besides.
//
// A file is on record from before it is written until after it is removed, so no kill leaves one behind for good.
// Removing comes first because, where letter case is ignored, a name that is gone may be that of a new file.
func (w *fileWriter) claim(run *engine.Run, names []string) (removed int, err error) {
	// There is a record for each address, so an export with {date} never removes the files of another day.
	key := durable.DigestOf([]byte(w.lasting + "\n" + strings.ToLower(w.Sheet))).XXH128
	record := filepath.Join(w.StateDir, "splits", key+".json")
	var before []string
	text, err := os.ReadFile(record)
	if err == nil {
		err = json.Unmarshal(text, &before)
	}
	if unlessMissing(err) != nil {
		return 0, fmt.Errorf("cannot read %s, the list of the export's files: %w; remove it, and any files that are outdated", record, err)
	}
	names = slices.Sorted(slices.Values(names))
	if slices.Equal(names, before) {
		return 0, nil
	}
	for _, name := range before {
		if _, stays := slices.BinarySearch(names, name); !stays {
			if err := w.remove(run, w.pathOf(nameOf(name))); err != nil {
				return 0, err
			}
			removed++
		}
	}
	if err := durable.OnDisk(w.StateDir).MakeFolder("splits"); err != nil {
		return 0, err
	}
	return removed, durable.WriteFile(record, func(out io.Writer) error { return json.NewEncoder(out).Encode(names) })
}
