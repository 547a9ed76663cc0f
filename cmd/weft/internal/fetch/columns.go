package fetch

import (
	"fmt"
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

// guardColumns asks that the result have all the columns of the stream's latest extract, if it is to take its place.
func (b *build) guardColumns() error {
	if b.op.AllowDroppedColumns {
		return nil
	}
	latest, err := newest(b.writer, (*extracts.View).Latest)
	if latest != nil && extracts.NewestFirst(b.Entry, latest.Entry) <= 0 {
		b.keep = latest.Header()
	}
	return err
}

func (b *build) checkColumns(header engine.Header) error {
	lost := slices.DeleteFunc(b.keep.Names(), func(name string) bool { return header.Exact(name) >= 0 })
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("%q would lose columns that its last extract has: %s; if that is meant, run "+
		"`weft fetch %[1]s --allow-dropped-columns`", b.Stream, phrase.QuoteAll(lost, "and"))
}

// guardFileColumns asks that the file share a column with that of the stream's latest extract. An error message that a
// server sends in place of a report reads as a table too, but shares none.
func (b *build) guardFileColumns() error {
	latest, err := newest(b.writer, (*extracts.View).Latest)
	if latest != nil && !b.op.AllowDroppedColumns {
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
	kept, err := x.OpenReceived()
	if err != nil {
		return nil
	}
	defer kept.Close()
	file, err := format.OpenReader(x.Received.Name, kept, x.Recipe.Read)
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
