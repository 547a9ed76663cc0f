package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

// Export is one destination of a stream.
type Export struct{ destination.Settings }

// Exports is the export setting: a list, or the name of one file.
type Exports []Export

// UnmarshalText reads the name of one file.
func (e *Exports) UnmarshalText(text []byte) error {
	if len(text) > 0 {
		*e = Exports{{destination.Settings{To: string(text)}}}
	}
	return nil
}

// For fills in the placeholders of an extract. That of the stream is filled in when weft.toml is read.
func (e Export) For(x extracts.Entry, zone *time.Location) destination.Settings {
	date := x.Date.In(zone)
	e.To = fill(e.To, "{extract}", strconv.Itoa(x.Number), "{date}", date.Format(time.DateOnly), "{time}", date.Format("150405"))
	e.MakeFolders = true
	return e.Settings
}

// fill replaces placeholders, but not an environment variable of the same name.
func fill(text string, pairs ...string) string {
	return strings.NewReplacer(append([]string{"${", "${"}, pairs...)...).Replace(text)
}

// IsDated reports whether the export's name holds a date or a time. Otherwise it is one file per extract, or one
// file that is meant to hold the latest.
func (e Export) IsDated() bool { return fill(e.To, "{date}", "", "{time}", "") != e.To }

func (s *Stream) checkExports(project *File) (problems []error) {
	for i := range s.Exports {
		e := &s.Exports[i]
		for _, text := range []*string{&e.To, &e.Table, &e.Sheet} {
			*text = fill(*text, "{stream}", s.Name)
		}
		e.StateDir = filepath.Join(Path(project.dir, project.Store), ".exports")
		if err := s.checkExport(project, *e); err != nil {
			problems = append(problems, fmt.Errorf("export %w", err))
		}
	}
	return problems
}

func (s *Stream) checkExport(project *File, e Export) error {
	if slices.Contains([]string{"stream", "extract", "date", "time"}, e.SplitBy) {
		return fmt.Errorf("has split_by = %q, but {%[1]s} means something else in a name; write both in capitals", e.SplitBy)
	}
	sample := e.For(extracts.Entry{}, time.UTC)
	to, err := sample.Open(project.dir)
	if e.SplitBy != "" {
		sample.To = fill(sample.To, e.Placeholder(), "value")
	}
	fetchedAgain, _ := filepath.Match(filepath.Clean(s.Source), filepath.Clean(sample.To))
	switch {
	case err != nil && !errors.Is(err, destination.ErrUnset):
		return err
	case strings.Count(sample.To, "{") > strings.Count(sample.To, "${") || strings.Count(sample.To, "}") != strings.Count(sample.To, "{"):
		return fmt.Errorf("%q has an unknown placeholder; use {stream}, {extract}, {date}, {time} or the column of split_by", e)
	case fetchedAgain:
		return matchesSource(e)
	case err != nil:
		return nil // only a command that sends needs the variable
	case to.IsTable() && (sample.To != e.To || strings.ContainsAny(e.Table, "{}")):
		return fmt.Errorf("%q is one table for all extracts, so its only placeholder is {stream}", e)
	case to.Path() != "":
		if err := s.checkLocalExport(project, e, to); err != nil {
			return err
		}
	}
	if !to.IsTable() && !namesFormat(to.FileName()) {
		return fmt.Errorf("%q has an extension that weft does not write; end it in %s", e, phrase.QuoteAll(format.Names(), "or"))
	}
	return nil
}

func (s *Stream) checkLocalExport(project *File, e Export, to *destination.Target) error {
	file, store := project.locate(to.Path()), project.locate(project.Store)
	throughLink, _ := filepath.Match(project.locate(s.Source), file)
	switch {
	case !filepath.IsLocal(to.To):
		return fmt.Errorf(`%q leaves the project's folder; write a path inside it, such as "out/{stream}.csv"`, e)
	case IsWithin(store, file):
		return fmt.Errorf(`%q is inside the store; write a path such as "out/{stream}.csv"`, e)
	case throughLink:
		return matchesSource(e)
	case e.SplitBy == "":
		return nil
	}
	// The data chooses these names, so they must lie where none of them can hit a file that the project needs.
	before, _, _ := strings.Cut(file, e.Placeholder())
	if folder := filepath.Dir(before + "value"); IsWithin(folder, store) || IsWithin(folder, project.locate(".")) {
		return fmt.Errorf(`%q needs a folder of its own above %s, as in "out/%[2]s.csv"`, e, e.Placeholder())
	}
	if s.Source != "" && mayOverlap(splitPlace(fill(file, e.Placeholder(), anyValue)), splitPlace(fill(project.locate(s.Source), "*", anyValue))) {
		return matchesSource(e)
	}
	return nil
}

func matchesSource(e Export) error {
	return fmt.Errorf(`%q matches the stream's source, which would fetch it again; write a path such as "out/{stream}.csv"`, e)
}

// IsWithin reports whether a path is that of a folder, or lies below it. It follows no link.
func IsWithin(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

// namesFormat reports whether weft writes files of this name. One that ends in .txt, or has no extension, gets CSV.
func namesFormat(path string) bool {
	extension := strings.ToLower(extracts.Extensions(filepath.Base(path)))
	plain := strings.TrimSuffix(strings.TrimSuffix(extension, ".gz"), ".zst")
	return plain == "" || plain == ".txt" || format.Settings{Format: extension}.Validate() == nil
}

// locate returns where a path of weft.toml leads.
func (f *File) locate(path string) string { return durable.FollowLinks(Path(f.dir, path)) }
