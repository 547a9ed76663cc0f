package main

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list [STREAM]",
		Short:             "List the streams, or one stream's extracts",
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeStream,
		RunE: a.inProject(func(args []string) error {
			if len(args) == 0 {
				return a.listStreams()
			}
			return a.listExtracts(args[0])
		}),
	}
}

// streamSummary is a line of `weft list`.
type streamSummary struct {
	Stream   string          `json:"stream"`
	FedBy    string          `json:"fed_by"`
	Schedule string          `json:"schedule,omitempty"`
	Extracts int             `json:"extracts"`
	Failed   int             `json:"failed"`
	Latest   *extracts.Entry `json:"latest"`
}

func (a *app) listStreams() error {
	for _, name := range slices.Sorted(maps.Keys(a.project.Library.Mounts)) {
		if _, err := a.project.Library.Mounts[name](); err != nil {
			a.printError(err)
		}
	}
	summaries, rows := []streamSummary{}, [][]string{}
	var unreadable error // one damaged stream hides no other
	for _, name := range a.project.Library.Names() {
		entries, err := entriesOf(a.project, name)
		if err != nil {
			unreadable = errors.Join(unreadable, err)
			continue
		}
		s := summarise(name, a.project.Streams[name], entries)
		row := []string{name, s.FedBy, s.Schedule, strconv.Itoa(s.Extracts), strconv.Itoa(s.Failed), "", "", ""}
		if e := s.Latest; e != nil {
			copy(row[5:], []string{extracts.Name("", e.Number), showDate(e.Date, a.project.Zone), humanize.Comma(e.Rows)})
		}
		summaries, rows = append(summaries, s), append(rows, row)
	}
	if a.json {
		return errors.Join(unreadable, a.printJSON(summaries))
	}
	a.stdout.Table([]string{"Stream", "Fed by", "Schedule", "Extracts", "Failed", "Latest", "Date", "Rows"}, rows)
	return unreadable
}

func entriesOf(p *project.Project, stream string) ([]extracts.Entry, error) {
	view, err := p.Library.View(stream)
	if err != nil {
		return nil, err
	}
	return view.Entries()
}

// summarise gets a nil stream for a mounted one.
func summarise(name string, stream *config.Stream, entries []extracts.Entry) streamSummary {
	s := streamSummary{Stream: name, FedBy: "mount"}
	if stream != nil {
		s.FedBy, s.Schedule = stream.FedBy(), stream.Schedule
	}
	for _, e := range entries {
		if e.Status == extracts.Failed {
			s.Failed++
		} else {
			s.Extracts, s.Latest = s.Extracts+1, cmp.Or(s.Latest, &e)
		}
	}
	return s
}

func (a *app) listExtracts(stream string) error {
	entries, err := entriesOf(a.project, stream)
	if err != nil {
		return err
	}
	slices.Reverse(entries)
	if a.json {
		return a.printJSON(list(entries))
	}
	var rows [][]string
	for _, e := range entries {
		status, size := string(e.Status), ""
		if e.Status == extracts.Completed {
			size = humanize.Comma(e.Rows)
		}
		if e.ExportDue {
			status += ", export due"
		}
		rows = append(rows, []string{
			extracts.Name(stream, e.Number), strconv.Itoa(e.Revision), showDate(e.Date, a.project.Zone),
			e.Kind(), status, size, e.Tags.String(),
		})
	}
	a.stdout.Table([]string{"Extract", "Revision", "Date", "Kind", "Status", "Rows", "Tags"}, rows)
	return nil
}
