package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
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
		e.To, e.Table = fill(e.To, "{stream}", s.Name), fill(e.Table, "{stream}", s.Name)
		if err := s.checkExport(project, *e); err != nil {
			problems = append(problems, fmt.Errorf("export %w", err))
		}
	}
	return problems
}

func (s *Stream) checkExport(project *File, e Export) error {
	sample := e.For(extracts.Entry{}, time.UTC)
	to, err := sample.Open(project.dir)
	switch {
	case errors.Is(err, destination.ErrUnset):
		return nil // only a command that sends needs it
	case err != nil:
		return err
	case strings.Count(sample.To, "{") > strings.Count(sample.To, "${") || strings.Count(sample.To, "}") != strings.Count(sample.To, "{"):
		return fmt.Errorf("%q has an unknown placeholder; use {stream}, {extract}, {date} or {time}", e)
	case to.IsTable() && (sample.To != e.To || strings.ContainsAny(e.Table, "{}")):
		return fmt.Errorf("%q is one table for all extracts, so its only placeholder is {stream}", e)
	case to.Path() == "":
		return nil
	}
	file := project.locate(to.Path())
	fromStore, err := filepath.Rel(project.locate(project.Store), file)
	fetchedAgain, _ := filepath.Match(filepath.Clean(s.Source), filepath.Clean(sample.To))
	throughLink, _ := filepath.Match(project.locate(s.Source), file)
	switch {
	case !filepath.IsLocal(sample.To):
		return fmt.Errorf(`%q leaves the project's folder; write a path inside it, such as "out/{stream}.csv"`, e)
	case err == nil && filepath.IsLocal(fromStore):
		return fmt.Errorf(`%q is inside the store; write a path such as "out/{stream}.csv"`, e)
	case fetchedAgain || throughLink:
		return fmt.Errorf(`%q matches the stream's source, which would fetch it again; write a path such as "out/{stream}.csv"`, e)
	case !to.IsTable() && !namesFormat(to.Path()):
		return fmt.Errorf("%q has an extension that weft does not write; end it in %s", e, phrase.QuoteAll(format.Names(), "or"))
	}
	return nil
}

// namesFormat reports whether weft writes files of this name. One that ends in .txt, or has no extension, gets CSV.
func namesFormat(path string) bool {
	extension := strings.ToLower(extracts.Extensions(filepath.Base(path)))
	plain := strings.TrimSuffix(strings.TrimSuffix(extension, ".gz"), ".zst")
	return plain == "" || plain == ".txt" || format.Settings{Format: extension}.Validate() == nil
}

// checkExportsApart refuses two exports that can be the same file or table, also through a link or on a system that
// ignores letter case.
func (f *File) checkExportsApart() (problems []error) {
	placeholders := strings.NewReplacer(`\{extract\}`, `\d+`, `\{date\}`, `\d{4}-\d\d-\d\d`, `\{time\}`, `\d{6}`)
	type place struct {
		stream, sample string
		names          *regexp.Regexp
	}
	var earlier []place
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		for _, e := range f.Streams[name].Exports {
			located := Export{destination.Settings{To: strings.ToLower(f.placeOf(e))}}
			own := place{
				name, located.For(extracts.Entry{}, time.UTC).To,
				regexp.MustCompile("^" + placeholders.Replace(regexp.QuoteMeta(located.To)) + "$"),
			}
			i := slices.IndexFunc(earlier, func(p place) bool { return p.names.MatchString(own.sample) || own.names.MatchString(p.sample) })
			switch {
			case i < 0:
			case earlier[i].stream == name:
				problems = append(problems, fmt.Errorf("stream %q has two exports to %s; keep one", name, e))
			case e.Table != "":
				problems = append(problems, fmt.Errorf("the streams %q and %q both export to %s; give each a table of its own, "+
					"or stack them in a computed stream", earlier[i].stream, name, e))
			default:
				problems = append(problems, fmt.Errorf("the streams %q and %q would overwrite each other's export; "+
					`give each a name of its own, as "out/{stream}/{date}.csv" does`, earlier[i].stream, name))
			}
			earlier = append(earlier, own)
		}
	}
	return problems
}

// placeOf returns where an export leads, as far as its environment variables are set.
func (f *File) placeOf(e Export) string {
	to, err := e.Open(f.dir)
	if err != nil {
		return e.String()
	}
	return to.Place()
}

// locate returns where a path of weft.toml leads.
func (f *File) locate(path string) string { return durable.FollowLinks(Path(f.dir, path)) }
