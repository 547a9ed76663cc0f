package extracts

// The rows of a history are in parts, which all extracts of a stream share: ads/parts/DIGEST.csv.zst. A revision's folder
// only lists them. New parts are written into staging and synced, and move to ads/parts before the revision is committed.
// So a file there is always whole, and a kill leaves at most some that nothing lists. Those are swept away under the
// stream's lock, since a writer counts on the parts that it has seen there.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"sync"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/history"
)

// partList lists the parts of a revision.
type partList struct {
	// Zone is set if it decided the day of some row.
	Zone string `json:"zone,omitempty"`
	// Pages name files among the parts, which list the first parts. Results that differ in their last days share them.
	Pages []string       `json:"pages,omitempty"`
	Parts []history.Part `json:"parts"`
}

const (
	pageParts       = 64
	extraListPrefix = "parts-"
)

func (l *partList) fits(layout history.Layout) bool {
	return l.Zone == "" || l.Zone == layout.Zone.String()
}

func partFile(digest string) string { return digest + ".csv" + packedSuffix }
func pageFile(digest string) string { return digest + ".json" + packedSuffix }

// extraListFile names the list of an extract that was not stored in this layout, and has been split for it since.
func extraListFile(layout history.Layout) string {
	return extraListPrefix + durable.Fingerprint(layout) + ".json" + packedSuffix
}

func pack(value any) []byte {
	text, _ := json.Marshal(value)
	return history.Compress(nil, text)
}

// unpack reports whether the file was sound.
func unpack(file []byte, value any) bool {
	text, err := history.Decompress(nil, file)
	return err == nil && json.Unmarshal(text, value) == nil
}

// partWriter adds parts to a stream whose lock is held.
type partWriter struct {
	fs             durable.FS
	shared, staged string

	mu      sync.Mutex
	names   map[string]bool
	syncing []*durable.File
}

func (w *Writer) newParts(target string) *partWriter {
	return &partWriter{
		fs: w.store.fs, shared: path.Join(w.stream, partsDir), staged: path.Join(staging(target), partsDir), names: map[string]bool{},
	}
}

func (w *partWriter) keepPart(digest string, content func() []byte) error {
	return w.keep(partFile(digest), content)
}

func (w *partWriter) keep(name string, content func() []byte) error {
	if there, err := w.fs.Exists(path.Join(w.shared, name)); there || err != nil {
		return durable.Failed(err)
	}
	file, err := w.create(name)
	if file == nil {
		return err
	}
	_, err = file.Write(content())
	file.End()
	w.mu.Lock()
	defer w.mu.Unlock()
	const mostOpen = 32
	if w.syncing = append(w.syncing, file); len(w.syncing) > mostOpen {
		err, w.syncing = cmp.Or(err, w.syncing[0].Wait()), w.syncing[1:]
	}
	return err
}

// create returns nil if the file has been created already.
func (w *partWriter) create(name string) (*durable.File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.names[name] {
		return nil, nil
	}
	if len(w.names) == 0 {
		if err := w.fs.MakeDraftFolder(w.staged); err != nil {
			return nil, err
		}
	}
	w.names[name] = true
	return w.fs.Create(path.Join(w.staged, name))
}

// keepList stores the full pages of a list, and returns the file that holds the rest.
func (w *partWriter) keepList(list partList) ([]byte, error) {
	for ; len(list.Parts) > pageParts; list.Parts = list.Parts[pageParts:] {
		page := list.Parts[:pageParts]
		list.Pages = append(list.Pages, durable.Fingerprint(page))
		if err := w.keep(pageFile(list.Pages[len(list.Pages)-1]), func() []byte { return pack(page) }); err != nil {
			return nil, err
		}
	}
	return pack(list), nil
}

func (w *partWriter) wait() (err error) {
	for _, file := range w.syncing {
		err = cmp.Or(err, file.Wait())
	}
	return err
}

// publish moves the new parts to the others. It syncs their folder also if there are none, since those that were there
// may be from a writer that was killed before it did.
func (w *partWriter) publish() error {
	if err := cmp.Or(w.wait(), w.fs.MakeFolder(w.shared)); err != nil {
		return err
	}
	for name := range w.names {
		if err := w.fs.Move(path.Join(w.staged, name), path.Join(w.shared, name)); err != nil {
			return err
		}
	}
	return w.fs.SyncFolder(w.shared)
}

// Parts returns the parts in which the extract is stored. There are none if it has a data file instead.
func (x *Extract) Parts() ([]history.Part, error) {
	if x.Layout == nil {
		return nil, nil
	}
	list, err := x.readList(listFile, nil)
	return list.Parts, err
}

// readList reads a list of parts in the extract's folder, with its pages. If read is set, it leaves out the pages that
// are marked there, and marks the others.
func (x *Extract) readList(file string, read map[string]bool) (list partList, err error) {
	name := x.path(file)
	data, err := x.readFile(name)
	if err != nil {
		return list, err
	}
	if !unpack(data, &list) || file == listFile && durable.DigestOf(data) != x.Index {
		return list, x.mismatch(name)
	}
	var parts []history.Part
	for _, digest := range list.Pages {
		if read[pageFile(digest)] {
			continue
		}
		if read != nil {
			read[pageFile(digest)] = true
		}
		name := path.Join(x.stream, partsDir, pageFile(digest))
		data, err := x.readFile(name)
		if err != nil {
			return list, err
		}
		var page []history.Part
		if !unpack(data, &page) || len(page) != pageParts {
			return list, x.mismatch(name)
		}
		parts = append(parts, page...)
	}
	list.Parts = append(parts, list.Parts...)
	return list, nil
}

// partsIn returns the extract's parts in a layout and the file that lists them, or no file if it is not split by that.
func (x *Extract) partsIn(layout history.Layout) (parts []history.Part, file string, err error) {
	if x.Layout != nil && durable.Fingerprint(*x.Layout) == durable.Fingerprint(layout) {
		if list, err := x.readList(listFile, nil); err != nil || list.fits(layout) {
			return list.Parts, listFile, err
		}
	}
	if there, err := x.store.fs.Exists(x.path(extraListFile(layout))); !there {
		return nil, "", err
	}
	list, err := x.readList(extraListFile(layout), nil)
	if err != nil || !list.fits(layout) {
		return nil, "", err
	}
	return list.Parts, extraListFile(layout), nil
}

// splitAnew splits an extract that was stored before its stream had this layout.
func (x *Extract) splitAnew(run *engine.Run, layout history.Layout, keep func(string, func() []byte) error) (list partList, err error) {
	list.Parts, list.Zone, err = history.Split(run, x.Table(), history.Splitting{Layout: layout, Window: x.Window, Keep: keep})
	if _, unwritten := errors.AsType[*durable.WriteError](err); err != nil && !unwritten && run.Context().Err() == nil {
		err = fmt.Errorf("%s is from before the stream had this history, and does not fit it: %w", x.Name, err)
	}
	return list, err
}

// adopt splits such an extract for good, so that readers need not.
func (w *Writer) adopt(run *engine.Run, x *Extract, layout history.Layout) ([]history.Part, error) {
	target := path.Join(w.stream, "adopting")
	parts := w.newParts(target)
	list, err := x.splitAnew(run, layout, parts.keepPart)
	var file []byte
	if err == nil {
		file, err = parts.keepList(list)
	}
	if err := cmp.Or(err, parts.wait()); err != nil {
		return nil, err
	}
	if err := parts.publish(); err != nil {
		return nil, err
	}
	if err := w.replaceFile(x.path(extraListFile(layout)), file); err != nil {
		return nil, err
	}
	return list.Parts, w.store.fs.RemoveAll(staging(target))
}

// replaceFile writes a file of the stream, whole and synced.
func (w *Writer) replaceFile(name string, data []byte) error {
	files, dir := w.store.fs, staging(path.Join(w.stream, "replacing"))
	if err := cmp.Or(files.RemoveAll(dir), files.MakeDraftFolder(dir)); err != nil {
		return err
	}
	return cmp.Or(files.Replace(name, path.Join(dir, "file"), nil, durable.Bytes(data)), files.RemoveAll(dir))
}

// partFiles gives a table the parts of a stream.
type partFiles struct {
	streamDir

	// A reader writes nothing to the store, so the parts that it had to split itself are in a spool.
	mu        sync.Mutex
	temporary *input.Spool
	sections  map[string]*io.SectionReader
}

func (f *partFiles) Name(extract int) string { return Name(f.knownAs, extract) }

func (f *partFiles) Read(a *engine.Arena, p *history.Piece) (notes, csv []byte, err error) {
	f.mu.Lock()
	section := f.sections[p.Digest]
	f.mu.Unlock()
	if section != nil {
		return p.Decode(a, io.NewSectionReader(section, 0, section.Size()))
	}
	name := path.Join(f.stream, partsDir, partFile(p.Digest))
	file, err := f.store.fs.Open(name)
	if err != nil {
		return nil, nil, f.explainMissing(p.Extract, name, err)
	}
	defer file.Close()
	size, err := durable.Size(file)
	if err == nil {
		notes, csv, err = p.Decode(a, io.NewSectionReader(file, 0, size))
	}
	if errors.Is(err, history.ErrChecksum) {
		err = &DamageError{Of: f.Name(p.Extract), File: name, Problem: durable.ChecksumDiffers}
	}
	return notes, csv, err
}

// keepTemporary keeps a part until the collector finds the files unused.
func (f *partFiles) keepTemporary(digest string, content func() []byte) error {
	data := content()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sections[digest] != nil {
		return nil
	}
	if f.temporary == nil {
		f.temporary, f.sections = new(input.Spool), map[string]*io.SectionReader{}
		runtime.AddCleanup(f, func(s *input.Spool) { _ = s.Close() }, f.temporary)
	}
	at, err := f.temporary.Append(data)
	f.sections[digest] = io.NewSectionReader(f.temporary, at.Offset, int64(at.Size)) // it repeats any error
	return err
}

// ownTable returns the table of just this extract's parts.
func (x *Extract) ownTable() (*history.Table, error) {
	if err := x.CheckCompleted(); err != nil {
		return nil, err
	}
	parts, err := x.Parts()
	if err != nil {
		return nil, err
	}
	t := &history.Table{Files: &partFiles{streamDir: x.streamDir}}
	return t, t.Lay(nil, x.layer(parts))
}

func (m *Manifest) layer(parts []history.Part) history.Layer {
	return history.Layer{Extract: m.Number, Header: m.Header(), Parts: parts, Window: m.Window, AllowEmpty: m.AllowEmpty}
}

// WriteParts is [Draft.Write] for a stream that is a history. If merge is set, the extract gets the parts that it makes
// of the new ones and of others that the stream has.
func (d *Draft) WriteParts(run *engine.Run, rows engine.Rows, how history.Splitting, merge func([]history.Part) ([]history.Part, error)) error {
	d.parts = d.writer.newParts(d.target())
	how.Keep, d.waits = d.parts.keepPart, append(d.waits, d.parts.wait)
	parts, zone, err := history.Split(run, rows, how)
	if err == nil && merge != nil {
		parts, err = merge(parts)
	}
	if err != nil {
		return err
	}
	d.Layout, d.list, d.Columns, d.Rows = &how.Layout, parts, blocks.Columns(rows.Header), 0
	digests := blocks.HeaderLine(rows.Header)
	headerBytes := len(digests)
	d.Data.Bytes = int64(headerBytes)
	for _, part := range parts {
		d.Rows, digests = d.Rows+int64(part.Rows), append(digests, part.Digest...)
		d.Data.Bytes += int64(max(part.Bytes-headerBytes, 0))
	}
	d.Data.XXH128 = durable.DigestOf(digests).XXH128
	file, err := d.parts.keepList(partList{Zone: zone, Parts: parts})
	if err == nil {
		d.Index, err = d.writeFile(listFile, file)
	}
	return err
}
