package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

// ExportPath fills in the export setting for an extract.
func (s *Stream) ExportPath(e extracts.Entry, zone *time.Location) string {
	date := e.Date.In(zone)
	return strings.NewReplacer(
		"{stream}", s.Name, "{extract}", strconv.Itoa(e.Number),
		"{date}", date.Format(time.DateOnly), "{time}", date.Format("150405"),
	).Replace(s.Export)
}

// ExportIsDated reports whether the export's name holds a date or a time. Otherwise it is one file per extract, or one
// file that is meant to hold the latest.
func (s *Stream) ExportIsDated() bool {
	return strings.Contains(s.Export, "{date}") || strings.Contains(s.Export, "{time}")
}

func (s *Stream) checkExport(project *File) error {
	if s.Export == "" {
		return nil
	}
	if err := CheckLocal("export", s.Export); err != nil {
		return err
	}
	sample := s.ExportPath(extracts.Entry{}, time.UTC)
	fromStore, err := filepath.Rel(project.locate(project.Store), project.locate(sample))
	fetchedAgain, _ := filepath.Match(filepath.Clean(s.Source), filepath.Clean(sample))
	throughLink, _ := filepath.Match(project.locate(s.Source), project.locate(sample))
	switch {
	case strings.ContainsAny(sample, "{}"):
		return fmt.Errorf("export %q has an unknown placeholder; use {stream}, {extract}, {date} or {time}", s.Export)
	case !filepath.IsLocal(sample):
		return fmt.Errorf(`export %q leaves the project's folder; write a path inside it, such as "out/{stream}.csv"`, s.Export)
	case err == nil && filepath.IsLocal(fromStore):
		return fmt.Errorf(`export %q is inside the store; write a path such as "out/{stream}.csv"`, s.Export)
	case fetchedAgain || throughLink:
		return fmt.Errorf(`export %q matches the stream's source, which would fetch it again; write a path such as `+
			`"out/{stream}.csv"`, s.Export)
	case !namesFormat(sample):
		return fmt.Errorf("export %q has an extension that weft does not write; end it in %s",
			s.Export, phrase.QuoteAll(format.Names(), "or"))
	}
	return nil
}

// namesFormat reports whether weft writes files of this name. One that ends in .txt, or has no extension, gets CSV.
func namesFormat(path string) bool {
	extension := strings.ToLower(extracts.Extensions(filepath.Base(path)))
	plain := strings.TrimSuffix(strings.TrimSuffix(extension, ".gz"), ".zst")
	return plain == "" || plain == ".txt" || format.Settings{Format: extension}.Validate() == nil
}

// checkExportsApart refuses two streams whose exports can be the same file, also through a link or on a system that
// ignores letter case.
func (f *File) checkExportsApart() (problems []error) {
	placeholders := strings.NewReplacer(`\{extract\}`, `\d+`, `\{date\}`, `\d{4}-\d\d-\d\d`, `\{time\}`, `\d{6}`)
	type export struct {
		stream, sample string
		names          *regexp.Regexp
	}
	var earlier []export
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		if f.Streams[name].Export == "" {
			continue
		}
		located := Stream{Export: strings.ToLower(f.locate(strings.ReplaceAll(f.Streams[name].Export, "{stream}", name)))}
		own := export{
			name, located.ExportPath(extracts.Entry{}, time.UTC),
			regexp.MustCompile("^" + placeholders.Replace(regexp.QuoteMeta(located.Export)) + "$"),
		}
		overlaps := func(e export) bool { return e.names.MatchString(own.sample) || own.names.MatchString(e.sample) }
		if i := slices.IndexFunc(earlier, overlaps); i >= 0 {
			problems = append(problems, fmt.Errorf("the streams %q and %q would overwrite each other's export; "+
				`give each a name of its own, as "out/{stream}/{date}.csv" does`, earlier[i].stream, name))
		}
		earlier = append(earlier, own)
	}
	return problems
}

// locate returns where a path of weft.toml leads.
func (f *File) locate(path string) string { return durable.FollowLinks(Path(f.dir, path)) }
