package extracts

// Laying a thousand extracts over each other takes a thousand manifests. So a writer saves the table of the whole
// history, and the next reader or writer starts from that. The file is only a shortcut: it is not synced, and one that is
// missing, torn or of other extracts is ignored.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"os"
	"path"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// savedEdition must change whenever [history.State] does.
const savedEdition = 2

type savedTable struct {
	// Of is the fingerprint of the rule and of the exact revisions.
	Of string
	history.State
}

func revisionsFingerprint(rule history.Rule, layers []*record) string {
	text := []byte(durable.Fingerprint(savedEdition, rule, rule.Zone.String()))
	for _, r := range layers {
		text = append(text, r.Manifest.XXH128...)
	}
	return durable.DigestOf(text).XXH128
}

// savedTable returns the saved table if it is of the first of these layers, and otherwise an empty one.
func (v *View) savedTable(rule history.Rule, layers []*record) history.State {
	const sumBytes = 4
	var saved savedTable
	data, err := v.store.fs.ReadFile(path.Join(v.stream, savedFile))
	if err != nil || len(data) < sumBytes || durable.Checksum(data[sumBytes:]) != binary.LittleEndian.Uint32(data) ||
		gob.NewDecoder(bytes.NewReader(data[sumBytes:])).Decode(&saved) != nil ||
		saved.Layers > len(layers) || saved.Of != revisionsFingerprint(rule, layers[:saved.Layers]) {
		return history.State{}
	}
	return saved.State
}

// SaveHistory saves the table of the stream's whole history. It also splits the extracts that are from before the
// stream had this history.
func (w *Writer) SaveHistory(run *engine.Run) error {
	view, err := w.View()
	if err != nil || view.rule == nil {
		return err
	}
	layers, err := view.layers(everyEntry)
	if err != nil {
		return err
	}
	h, err := view.layOverSaved(*view.rule, layers, run.Workers)
	if err != nil || len(h.pending) == 0 {
		return err
	}
	if err := h.lay(run, w); err != nil {
		return err
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(savedTable{revisionsFingerprint(*view.rule, layers), h.table.State}); err != nil {
		return err
	}
	file, err := w.store.fs.OpenFile(path.Join(w.stream, savedFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return durable.Failed(err)
	}
	_, err = file.Write(append(binary.LittleEndian.AppendUint32(nil, durable.Checksum(data.Bytes())), data.Bytes()...))
	return durable.Failed(cmp.Or(err, file.Close()))
}
