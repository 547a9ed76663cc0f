package extracts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/weft/weft/extracts/table"
)

// Draft is an extract in the making. Nobody sees it until it is committed. Its methods fill in the parts of the
// manifest that describe files, and the caller fills in the rest.
type Draft struct {
	Manifest

	writer  *Writer
	files   []*durableFile
	arrival *Arrival
}

func (d *Draft) target() string { return folder(d.Stream, d.Number, d.Revision) }

func (d *Draft) staged(file string) string {
	return path.Join(d.Stream, stagingDir, path.Base(d.target()), "draft", file)
}

func (d *Draft) create(name string) (*durableFile, error) {
	file, err := d.writer.store.create(d.staged(name))
	if err == nil {
		d.files = append(d.files, file)
	}
	return file, err
}

// Write runs a stream into the extract's data. Each batch becomes a block.
func (d *Draft) Write(run *table.Run, rows table.Stream) error {
	file, err := d.create(dataFile)
	if err != nil {
		return err
	}
	defer file.end()
	if _, err := file.Write(headerLine(rows.Header)); err != nil {
		return err
	}
	d.Columns = make([]Column, len(rows.Header))
	for i, field := range rows.Header {
		d.Columns[i].Field = field
	}
	index := indexBuilder{columns: make([]columnIndex, len(d.Columns))}
	turn := new(table.Turn)
	err = rows.Each(run, func(b *table.Batch) error {
		csv := b.CSV()
		k := block{size: len(csv), rows: b.Len, lines: countLines(csv), sum: blockSum(csv)}
		ranges, runs := b.KeyRanges(), habitRuns(b, csv)
		return turn.Do(b, func() error {
			d.Rows += int64(b.Len)
			index.add(k, ranges, runs, d.Columns)
			_, err := file.Write(csv)
			return err
		})
	})
	if err != nil {
		return err
	}
	d.Data, d.Blocks = file.Digest(), index.count
	d.Index, err = d.writeFile(indexFile, index.bytes(d.Columns))
	return err
}

func (d *Draft) writeFile(name string, data []byte) (Digest, error) {
	file, err := d.create(name)
	if err != nil {
		return Digest{}, err
	}
	defer file.end()
	_, err = file.Write(data)
	return file.Digest(), err
}

// Commit makes the draft a completed extract. When it returns nil, the extract is on disk.
func (d *Draft) Commit(ctx context.Context) error {
	d.Status = Completed
	return d.commit(ctx)
}

// Fail commits the draft as a failed extract, which keeps the received file and the cause but no data.
func (d *Draft) Fail(ctx context.Context, cause error) error {
	d.Status, d.Error = Failed, cause.Error()
	d.Rows, d.Blocks, d.Columns, d.Data, d.Index, d.ExportDue = 0, 0, nil, Digest{}, Digest{}, false
	if err := d.settle(); err != nil {
		return err
	}
	for _, name := range []string{dataFile, indexFile} {
		if err := d.writer.store.removeAll(d.staged(name)); err != nil {
			return err
		}
	}
	return d.commit(ctx)
}

func (d *Draft) commit(ctx context.Context) error {
	store := d.writer.store
	manifest, err := d.writeManifest()
	if err != nil {
		return err
	}
	if err := errors.Join(store.syncFolder(d.staged("")), d.settle(), context.Cause(ctx)); err != nil {
		return err
	}
	if err := store.fs.Rename(d.staged(""), d.target()); err != nil {
		return writeError(err)
	}
	if err := store.syncFolder(d.Stream); err != nil {
		return err
	}
	return store.change(ctx, d.Stream, func(view *View) error { return d.announce(view, manifest) })
}

func (d *Draft) writeManifest() (Digest, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(d.Manifest); err != nil {
		return Digest{}, err
	}
	return d.writeFile(manifestFile, []byte(text.String()))
}

// announce adds the draft's line to the journal.
func (d *Draft) announce(view *View, manifest Digest) error {
	line := record{Entry: d.Entry, Manifest: manifest}
	if d.Status != Completed {
		return view.journal.add(0, line)
	}
	inputs := localInputs(d.Inputs)
	if err := d.writer.store.checkPresent(inputs); err != nil {
		return err
	}
	if d.Revision > 1 {
		before, err := view.find(d.Number, 0)
		if before == nil {
			return cmp.Or(err, deletedMeanwhile(Name(d.Stream, d.Number)))
		}
		if err := d.keepHandTags(view, before); err != nil {
			return err
		}
		line.Tags, inputs = d.Tags, append(inputs, expand(before.BuiltFrom)...)
	}
	line.BuiltFrom = compress(inputs)
	return view.journal.add(1, line)
}

// keepHandTags carries over the tags that were added to or removed from the previous revision by hand.
func (d *Draft) keepHandTags(view *View, before *record) error {
	previous, err := view.open(before)
	if err != nil {
		return err
	}
	added, removed := before.Tags.Without(previous.ScriptTags...), previous.ScriptTags.Without(before.Tags...)
	d.Tags = d.ScriptTags.With(added...).Without(removed...)
	return nil
}

// settle waits until the draft's files are on disk and closed.
func (d *Draft) settle() error {
	var first error
	if d.arrival != nil {
		first, d.arrival = d.arrival.close(), nil
	}
	for _, file := range d.files {
		first = cmp.Or(first, file.wait())
	}
	return first
}

// Close removes whatever was not committed. What it cannot remove, the next writer does.
func (d *Draft) Close() {
	_ = d.settle()
	_ = d.writer.sweep()
}
