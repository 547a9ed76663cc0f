package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// writeDueExports brings the destinations of each stream up to date.
func (op *operation) writeDueExports() {
	for _, name := range op.graph.Order {
		stream, wait := op.Streams[name], op.interest[name] >= awaited
		if len(stream.Exports) == 0 || op.skips(name) {
			continue
		}
		states, err := ExportStates(op.Project, stream)
		if !wait && err == nil && !slices.ContainsFunc(states, func(s ExportState) bool { return s.Due }) {
			continue
		}
		if err := op.locked(name, wait, func() error {
			if err := op.export(stream); err != nil {
				return &ExportError{Extract: extracts.Ref{Stream: name}, Err: err}
			}
			return nil
		}); err != nil {
			op.sideError(name, err)
		}
	}
}

// export brings each destination of a stream up to date, under the stream's lock. One that fails holds up no other.
func (op *operation) export(stream *config.Stream) error {
	log, err := openExportLog(op.Project, stream)
	if err != nil {
		return err
	}
	for _, export := range stream.Exports {
		w, err := log.work(export)
		if err != nil {
			return err
		}
		// A table may have been dropped. Only a command about its stream finds that out, since it takes a connection.
		if len(w.extracts) == 0 || !w.isDue && op.interest[stream.Name] < awaited {
			continue
		}
		failed := op.send(log, export, w)
		for _, failure := range failed {
			op.sideError(stream.Name, failure)
		}
		if op.ctx.Err() != nil {
			return nil // an interrupt is not the destination's failure
		}
		log.note(export, w, failed, op.Now())
	}
	done := log.finished()
	if err := log.save(); err != nil {
		return err
	}
	for _, e := range done {
		if err := op.Library.Store.SetExportDue(op.ctx, extracts.Ref{Stream: stream.Name, Number: e.Number}, false); err != nil {
			return err
		}
		if o := op.outcomeOf(stream, e); o != nil {
			o.ExportDue = false
		}
	}
	return nil
}

// send does what is due for one destination, and returns what failed.
func (op *operation) send(log *exportLog, export config.Export, w exportWork) (failed []*ExportError) {
	unsent := map[int]bool{}
	for _, e := range w.extracts {
		unsent[e.Number] = true
	}
	for i, e := range w.extracts {
		err := op.sendExtract(log, export, e, unsent)
		// The history as of an older extract may have been freed. Its file then stays as it is.
		if isOlder := i < len(w.extracts)-1; err != nil && (!isOlder || !errors.Is(err, extracts.ErrFreed)) {
			failed = append(failed, &ExportError{extracts.Ref{Stream: log.stream.Name, Number: e.Number}, export.String(), err})
		} else {
			delete(unsent, e.Number)
		}
	}
	return failed
}

// sendExtract writes the file of an extract, or loads a table as it is to be with this extract as the latest.
func (op *operation) sendExtract(log *exportLog, export config.Export, e extracts.Entry, unsent map[int]bool) error {
	to, err := export.For(e, op.Zone).Open(op.Dir)
	if err != nil {
		return err
	}
	if !to.IsTable() {
		if write, err := op.mayWrite(log, export, e, unsent); !write {
			return err
		}
	}
	if err := op.checkTargetNotFetched(to); err != nil {
		return err
	}
	h, err := log.view.History(e.Number)
	if err != nil {
		return err
	}
	run := engine.NewRun(op.ctx, op.Limits)
	defer run.Close()
	data, err := ExportData(run, op.Project, h, false, to)
	if err != nil {
		return err
	}
	receipt, err := to.Send(run, data)
	if err != nil || receipt.Unchanged {
		return err
	}
	o := op.outcomeOf(log.stream, e)
	if o == nil {
		o = op.noteUnchanged(h.Newest)
	}
	if o.Exports = append(o.Exports, receipt); !to.IsTable() && o.Exported == "" {
		o.Exported, o.Respelled = receipt.To, receipt.Respelled
	}
	return nil
}

// outcomeOf returns what this operation has said of an extract, or nil.
func (op *operation) outcomeOf(stream *config.Stream, e extracts.Entry) *Outcome {
	for _, o := range slices.Backward(op.outcomes) {
		if o.Stream == stream.Name && o.Number == e.Number {
			return o
		}
	}
	return nil
}

// mayWrite reports whether an extract's file is to be written, given the other extracts whose file has that name.
// Of those, the newest has the file. But two files of a source are not versions of each other, so neither may take the
// other's place under a dated name, unless the stream's history has both.
func (op *operation) mayWrite(log *exportLog, export config.Export, own extracts.Entry, unsent map[int]bool) (bool, error) {
	stream, view := log.stream, log.view
	const longestDay = 25 * time.Hour
	others, err := view.Since(own.Date.Add(-longestDay))
	file, newest := export.For(own, op.Zone), true
	for _, e := range others {
		if e.Number == own.Number || e.Status != extracts.Completed || export.For(e, op.Zone).To != file.To {
			continue
		}
		a, b := own.Received.Path, e.Received.Path
		siblings := a != b && stream.SourceMatches(op.Dir, a) && stream.SourceMatches(op.Dir, b) && view.HistoryRule() == nil
		if !siblings || !export.IsDated() {
			newest = newest && extracts.NewestFirst(own, e) < 0
		} else if !unsent[e.Number] {
			return false, fmt.Errorf("%s would replace %s in %s; put {extract} in the name of the export",
				own.Received.Name, e.Received.Name, file)
		}
	}
	return newest && err == nil, err
}

// checkNotFetched refuses an extract whose export would replace the file being fetched.
func (op *operation) checkNotFetched(stream *config.Stream, e extracts.Entry) (refusal error) {
	for _, export := range stream.Exports {
		if to, err := export.For(e, op.Zone).Open(op.Dir); err == nil { // any error fails only the export, later
			refusal = cmp.Or(refusal, op.checkTargetNotFetched(to))
		}
	}
	return refusal
}

func (op *operation) checkTargetNotFetched(to *destination.Target) error {
	if file, err := os.Stat(to.Path()); err == nil && os.SameFile(file, op.fetched) {
		return errs.Usagef("the export %s would replace the file being fetched; fetch a copy of it, or rename the export", to)
	}
	return nil
}
