package extracts

import (
	"cmp"
	"fmt"
	"time"

	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/tags"
)

// Status says how a fetch ended.
type Status string

// Only a completed extract has data. A failed one keeps its file and its error.
const (
	Completed Status = "completed"
	Failed    Status = "failed"
)

// Entry is what the journal says of an extract: enough to list it or to choose it.
type Entry struct {
	Number    int       `json:"number"`
	Revision  int       `json:"revision"`
	Date      time.Time `json:"date"`
	Scheduled bool      `json:"scheduled"`
	Status    Status    `json:"status"`
	Tags      tags.Set  `json:"tags,omitempty"`
	Rows      int64     `json:"rows"`
	// Window is the days that the fetch asked for, if it named any.
	Window history.Window `json:"window,omitzero"`
	// Content is the same for two completed extracts only if they give readers the same.
	Content string `json:"content,omitempty"`
	// Received is zero for an extract of a computed stream.
	Received Received `json:"received,omitzero"`
	// ExportDue says that the stream's export is still to be written.
	ExportDue bool `json:"export_due,omitempty"`
	// From is set for a computed extract, unless format version 1 made it.
	From Start `json:"from,omitzero"`
	// Failure is set if the last attempt to compute it has failed. A revision that was completed before then stays.
	Failure Failure `json:"failure,omitzero"`
}

// Received describes the file that an extract was made from, which the store keeps as it came.
type Received struct {
	// Name is what the file was called, without its folder.
	Name string `json:"name"`
	// Path and Modified are set for a file on disk, so that a source can tell whether it is new. Changed is its ctime,
	// which no program can set, if its file system is known to keep one.
	Path     string    `json:"path,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
	Changed  time.Time `json:"changed,omitzero"`
	// ETag is what a bucket called this content of the file. Path is then its address.
	ETag string `json:"etag,omitempty"`
	Digest
	// Kept is where the copy lies, from the stream's folder. Revisions share it.
	Kept string `json:"kept"`
	// Packed says that the copy is compressed.
	Packed bool `json:"packed,omitempty"`
}

// Kind says what made the extract: "scheduled", "manual" or "computed".
func (e Entry) Kind() string {
	switch {
	case e.Scheduled:
		return "scheduled"
	case e.Received.Kept == "":
		return "computed"
	}
	return "manual"
}

// Name returns STREAM@N.
func Name(stream string, number int) string { return fmt.Sprintf("%s@%d", stream, number) }

// NewestFirst orders extracts by date. Of two with one date, the higher number is the newer. Computed extracts are in
// the order of those that they start from, whichever was made first.
func NewestFirst(a, b Entry) int {
	if a.From.Rank > 0 && b.From.Rank > 0 {
		return cmp.Or(b.Date.Compare(a.Date), b.From.Rank-a.From.Rank, b.Number-a.Number)
	}
	return cmp.Or(b.Date.Compare(a.Date), b.Number-a.Number)
}

func (e Entry) used(stream string, now time.Time, why string) Used {
	return Used{
		Stream: stream, Name: Name(stream, e.Number), Number: e.Number, Revision: e.Revision,
		Date: e.Date.In(now.Location()), Age: now.Sub(e.Date), Why: why,
	}
}
