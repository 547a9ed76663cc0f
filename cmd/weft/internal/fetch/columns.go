package fetch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// checkColumns fails if a computed result lacks a column of the stream's latest extract, and is to take its place.
func (b *build) checkColumns(header engine.Header) error {
	if b.mayDropColumns || b.Start().Number == 0 {
		return nil
	}
	latest, err := b.latest()
	if latest == nil || extracts.NewestFirst(b.Entry, latest.Entry) > 0 {
		return err
	}
	lost := slices.DeleteFunc(latest.Header().Names(), func(name string) bool { return header.Exact(name) >= 0 })
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("%q would lose columns that its last extract has: %s; if that is meant, run "+
		"`weft fetch %[1]s --allow-dropped-columns`", b.Stream, phrase.QuoteAll(lost, "and"))
}

// guardFileColumns asks that the file share a column with that of the stream's latest extract. An error message that a
// server sends in place of a report reads as a table too, but shares none.
func (b *build) guardFileColumns() error {
	latest, err := b.latest()
	if latest != nil && !b.mayDropColumns {
		b.lastFile = fileColumns(latest)
	}
	return err
}

// fileColumns returns the columns of an extract's file. If its manifest lacks them and the file cannot be read, there
// are none: that must not hold up the next file.
func fileColumns(x *extracts.Extract) []string {
	if x.FileColumns != nil {
		return x.FileColumns
	}
	file, err := x.OpenFile(context.Background(), x.Recipe.Read, engine.Limits{})
	if err != nil {
		return nil
	}
	defer file.Close()
	return file.Stream().Header.Names()
}

func (b *build) checkFileColumns() error {
	known := map[string]bool{}
	for _, name := range b.lastFile {
		known[engine.FoldName(name)] = true
	}
	if len(known) == 0 || len(b.FileColumns) == 0 ||
		slices.ContainsFunc(b.FileColumns, func(name string) bool { return known[engine.FoldName(name)] }) {
		return nil
	}
	return fmt.Errorf("%s shares no column with the last file of %q, so it may be an error message or another report: "+
		"it has %s, and the last had %s; if it is the right file, add --allow-dropped-columns",
		b.Received.Name, b.Stream, phrase.QuoteAll(b.FileColumns, "and"), phrase.QuoteAll(b.lastFile, "and"))
}

// checkHistoryColumns fails if the result lacks a column of the extract before it, since a renamed column would become
// two that are each half empty. A pull that arrives late is also compared with the one after it, for the same reason.
func (b *build) checkHistoryColumns(view *extracts.View, header engine.Header) error {
	if b.mayDropColumns || len(header) == 0 {
		return nil
	}
	before, after, err := b.neighbours(view)
	if err != nil {
		return err
	}
	rerun := b.Previous != nil && b.Previous.Status == extracts.Completed && b.Previous.Received.Kept == b.Received.Kept
	if before != nil {
		lost := lacking(header, before.Header().Names())
		if rerun { // what it lacked before was let in then
			lost = slices.DeleteFunc(lost, func(name string) bool { return len(lacking(b.Previous.Header(), []string{name})) > 0 })
		}
		if len(lost) > 0 {
			return droppedColumnsError(before.Name, extracts.Name(b.Stream, b.Number), lost, lacking(before.Header(), header.Names()))
		}
	}
	if after != nil && !rerun {
		if lost, added := lacking(after.Header(), header.Names()), lacking(header, after.Header().Names()); len(lost) > 0 && len(added) > 0 {
			return droppedColumnsError(extracts.Name(b.Stream, b.Number), after.Name, lost, added)
		}
	}
	return nil
}

// neighbours returns the extracts before and after the one being made. It passes over empty replies without a header.
func (b *build) neighbours(view *extracts.View) (before, after *extracts.Extract, err error) {
	before, err = view.Open(view.Before(b.Entry))
	for before != nil && len(before.Columns) == 0 {
		before, err = view.Open(view.Before(before.Entry))
	}
	if err != nil {
		return nil, nil, err
	}
	later, err := view.Since(b.Date)
	for _, e := range slices.Backward(later) {
		if e.Status == extracts.Completed && extracts.NewestFirst(e, b.Entry) < 0 && e.Number != b.Number {
			if after, err = view.Extract(e.Number, 0); err != nil || len(after.Columns) > 0 {
				return before, after, err
			}
		}
	}
	return before, nil, err
}

// lacking returns the names that a header has no column for, as stacking finds them.
func lacking(header engine.Header, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := header.Find(name)
		return err == nil
	})
}

func droppedColumnsError(older, newer string, lost, added []string) error {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintf(columns, "  only in %s\tonly in %s\n", older, newer)
	for i := range max(len(lost), len(added)) {
		fmt.Fprintf(columns, "  %s\t%s\n", quotedAt(lost, i), quotedAt(added, i))
	}
	_ = columns.Flush()
	return fmt.Errorf("%s lacks columns of %s, the extract before it:\n%sif one was renamed, give it its old name in the "+
		"stream's script; if they are really gone, add --allow-dropped-columns", newer, older, text.String())
}

func quotedAt(names []string, i int) string {
	if i >= len(names) {
		return "-"
	}
	return phrase.Quote(names[i])
}
