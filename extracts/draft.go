package extracts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
)

// Draft is an extract in the making. Nobody sees it until it is committed. Its methods fill in the parts of the
// manifest that describe files, and the caller fills in the rest.
type Draft struct {
	Manifest

	writer  *Writer
	files   []*durable.File
	arrival *Arrival
}

func (d *Draft) target() string { return folder(d.Stream, d.Number, d.Revision) }

func (d *Draft) staged(file string) string { return path.Join(staging(d.target()), "draft", file) }

func (d *Draft) create(name string) (*durable.File, error) {
	file, err := d.writer.store.fs.Create(d.staged(name))
	if err == nil {
		d.files = append(d.files, file)
	}
	return file, err
}

// Write runs a stream into the extract's data.
func (d *Draft) Write(run *engine.Run, rows engine.Rows) error {
	file, err := d.create(dataFile)
	if err != nil {
		return err
	}
	written, err := blocks.Write(run, file, rows)
	if err != nil {
		return err
	}
	d.Columns, d.Rows, d.Blocks, d.Data = written.Columns, written.Rows, written.Count, file.End()
	d.Index, err = d.writeFile(indexFile, written.Index)
	return err
}

func (d *Draft) writeFile(name string, data []byte) (Digest, error) {
	file, err := d.create(name)
	if err != nil {
		return Digest{}, err
	}
	_, err = file.Write(data)
	return file.End(), err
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
		if err := d.writer.store.fs.RemoveAll(d.staged(name)); err != nil {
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
	if err := errors.Join(store.fs.SyncFolder(d.staged("")), d.settle(), context.Cause(ctx)); err != nil {
		return err
	}
	if err := store.fs.Publish(d.staged(""), d.target()); err != nil {
		return err
	}
	return store.change(ctx, d.Stream, func(view *View) error { return d.announce(view, manifest) })
}

func (d *Draft) writeManifest() (Digest, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(d.Manifest); err != nil {
		return Digest{}, err
	}
	return d.writeFile(manifestFile, text.Bytes())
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
		first, d.arrival = durable.Failed(d.arrival.kept.Close()), nil
	}
	for _, file := range d.files {
		first = cmp.Or(first, file.Wait())
	}
	return first
}

// Close removes whatever was not committed. What it cannot remove, the next writer does.
func (d *Draft) Close() {
	_ = d.settle()
	_ = d.writer.sweep()
}
