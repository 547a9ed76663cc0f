package extracts

// A commit must leave a whole extract or none, wherever a kill, a full disk or a power cut stops it. For ads@7 it goes:
//
//  1. Take the stream's lock, and remove what a killed writer left. The next number, 7, cannot change now.
//  2. Write the received file, the data, the index and the manifest into ads/staging/000007.1/draft, and sync them.
//     For a history, also move its new parts to ads/parts (parts.go).
//  3. Rename that folder to ads/000007.1, and sync the new name. Readers still do not know of it.
//  4. Take the store's lock, check that no input has been deleted meanwhile, append a line to ads/journal, and sync it.
//     The extract exists from the moment that this line is whole.
//  5. Remove the empty ads/staging/000007.1.
//
// These invariants follow:
//
//   - A folder that the journal lists is complete and on disk, since steps 2 and 3 end before step 4 begins.
//   - A folder that the journal does not list still has its name in staging. So the next writer knows that it may
//     remove the folder, and a folder that is in neither place proves that the journal has lost a line.
//   - No extract refers to a deleted one, since a delete also looks for dependants under the store's lock.
//   - Nobody waits for a stream's lock while holding the store's, so the two cannot deadlock.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// Draft is an extract that is being written. Nobody sees it until it is committed. Its methods fill in the parts of the
// manifest that describe files, and the caller fills in the rest.
type Draft struct {
	Manifest
	// Previous is the revision that it follows, if any.
	Previous *Extract

	writer *Writer
	// waits has, for each file, what waits until it is on disk and closed. Like deferred calls, they run last first.
	waits  []func() error
	closed atomic.Bool
	// parts and list are set by [Draft.WriteParts].
	parts *partWriter
	list  []history.Part
}

func (d *Draft) target() string { return folder(d.Stream, d.Number, d.Revision) }

func (d *Draft) staged(file string) string { return path.Join(staging(d.target()), "draft", file) }

func (d *Draft) create(name string) (*durable.File, error) {
	return d.track(d.writer.store.fs.Create(d.staged(name)))
}

// track has the draft wait for a file that has just been created.
func (d *Draft) track(file *durable.File, err error) (*durable.File, error) {
	if err == nil {
		d.waits = append(d.waits, file.Wait)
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
	d.Status, d.Content = Completed, durable.Fingerprint(d.Data, d.Columns, d.Window, d.AllowEmpty)
	return d.commit(ctx)
}

// Fail commits the draft as a failed extract, which keeps the received file and the cause but no data.
func (d *Draft) Fail(ctx context.Context, cause error) error {
	d.Status, d.Error = Failed, cause.Error()
	d.Rows, d.Blocks, d.Columns, d.Data, d.Index, d.ExportDue = 0, 0, nil, Digest{}, Digest{}, false
	if err := d.waitForFiles(); err != nil {
		return err
	}
	d.Layout, d.Days, d.parts = nil, nil, nil
	for _, name := range []string{dataFile, indexFile, listFile} {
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
	if err := errors.Join(store.fs.SyncFolder(d.staged("")), d.waitForFiles(), context.Cause(ctx)); err != nil {
		return err
	}
	if d.parts != nil {
		if err := d.parts.publish(); err != nil {
			return err
		}
	}
	if err := store.fs.Publish(d.staged(""), d.target()); err != nil {
		return err
	}
	return store.change(ctx, d.Stream, func(view *View) error { return d.addToJournal(view, manifest) })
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

// addToJournal adds the draft's line to the journal.
func (d *Draft) addToJournal(view *View, manifest Digest) error {
	line := record{Entry: d.Entry, Manifest: manifest}
	if d.Status != Completed {
		return view.addLines(0, line)
	}
	read, inputs := localInputs(d.Inputs)
	if err := d.writer.store.checkPresent(read); err != nil {
		return err
	}
	if d.Revision > 1 {
		before, err := view.find(d.Number, 0)
		if before == nil {
			return cmp.Or(err, deletedMeanwhile(Name(d.Stream, d.Number)))
		}
		// Tags that were added or removed by hand stay so.
		added, removed := before.Tags.Without(d.Previous.ScriptTags...), d.Previous.ScriptTags.Without(before.Tags...)
		d.Tags = d.ScriptTags.With(added...).Without(removed...)
		line.Tags, inputs = d.Tags, append(inputs, expand(before.BuiltFrom)...)
	}
	line.BuiltFrom = Ranges(inputs)
	return view.addLines(1, line)
}

func (d *Draft) waitForFiles() (first error) {
	for _, wait := range slices.Backward(d.waits) {
		first = cmp.Or(first, wait())
	}
	return first
}

// Close removes whatever was not committed. What it cannot remove, the next writer does.
func (d *Draft) Close() {
	d.closed.Store(true)
	_ = d.waitForFiles()
	_ = d.writer.removeDrafts()
}
