package extracts

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/extracts/internal/linelog"
)

// record is a line of a journal: the whole state of one extract after a change. The last line about an extract holds.
type record struct {
	FormatVersion int `json:"format_version"`
	Entry
	Manifest Digest `json:"manifest"`
	// BuiltFrom lists the extracts of this store that went into any revision.
	BuiltFrom []Range `json:"built_from,omitempty"`
	Deleted   bool    `json:"deleted,omitempty"`
	// Pruned says that it was deleted for its age.
	Pruned bool    `json:"pruned,omitempty"`
	SoFar  summary `json:"so_far"`
}

// summary has the totals of a line and all before it, and so tells a backward reader when it may stop.
type summary struct {
	Highest    int       `json:"highest"`
	Commits    int       `json:"commits"`
	Newest     time.Time `json:"newest"`
	NewestSlot time.Time `json:"newest_slot,omitzero"`
	// ExportsDue counts the extracts whose export is due. Format version 1 does not.
	ExportsDue *int `json:"exports_due,omitempty"`
}

func (t summary) with(e Entry) summary {
	if t.Highest == 0 || e.Date.After(t.Newest) {
		t.Newest = e.Date
	}
	if e.Scheduled && e.Date.After(t.NewestSlot) {
		t.NewestSlot = e.Date
	}
	t.Highest = max(t.Highest, e.Number)
	return t
}

// journal reads one stream's journal backwards, from where it ended when it was opened.
type journal struct {
	streamDir
	log *linelog.Log
	// deleting lists extracts that are deleted, though the journal may not say so yet.
	deleting []Range

	records  []*record         // those read so far, last first
	byNumber map[int][]*record // the same, by extract
	err      error             // why no earlier one can be read
}

// openAt reads the last line of the journal as it was when it ended at a byte.
func (j *journal) openAt(end int64) (err error) {
	if err := CheckName(j.stream); err != nil {
		return err
	}
	if j.deleting, err = j.store.deleting(); err != nil {
		return err
	}
	if j.log, err = linelog.Open(j.store.fs, j.path(), j.damaged); err != nil {
		return err
	}
	if j.log.End() == 0 {
		return j.checkNew()
	}
	for j.log.Unread() > end {
		if _, err := j.log.Previous(); err != nil {
			return err
		}
	}
	_, err = j.record(0)
	return err
}

// checkNew makes sure that a stream without a journal has never been fetched.
func (j *journal) checkNew() error {
	if old, found := j.store.fs.Misplaced(j.path()); found {
		return fmt.Errorf("the folder of stream %q is a link, but its extracts lie in %s; move them to where the link leads",
			j.stream, filepath.Dir(old))
	}
	return j.store.fs.CheckLink(j.stream)
}

func (j *journal) path() string { return path.Join(j.stream, journalFile) }

func (j *journal) damaged(problem string) error {
	return &DamageError{Of: "stream " + j.stream, File: j.path(), Problem: problem}
}

// record returns the line that is back lines before the last, or nil if there is none.
func (j *journal) record(back int) (*record, error) {
	for back >= len(j.records) {
		var r *record
		if j.err == nil {
			r, j.err = j.previous()
		}
		if r == nil {
			return nil, j.err
		}
		j.records = append(j.records, r)
		j.byNumber[r.Number] = append(j.byNumber[r.Number], r)
	}
	return j.records[back], nil
}

func (j *journal) previous() (*record, error) {
	text, err := j.log.Previous()
	if text == nil {
		return nil, err
	}
	r, err := j.parse(text)
	if err != nil {
		return nil, err
	}
	if contains(j.deleting, Ref{j.stream, r.Number}) {
		r.Deleted, r.Pruned = true, j.deleting[0].Pruned
	}
	return r, nil
}

// parsedLines spares the many views that one command takes of a long journal from each parsing its lines.
type parsedLines struct {
	sync.Mutex
	records map[string]*record
}

func (j *journal) parse(text []byte) (*record, error) {
	parsed := &j.store.parsed
	parsed.Lock()
	defer parsed.Unlock()
	if r := parsed.records[string(text)]; r != nil {
		return new(*r), nil
	}
	r := new(record)
	malformed := json.Unmarshal(text, r)
	if err := checkVersion("stream "+j.stream, r.FormatVersion); err != nil {
		return nil, err
	}
	if malformed != nil {
		return nil, j.damaged("has a line that weft did not write")
	}
	const mostKept = 20_000
	if parsed.records == nil || len(parsed.records) == mostKept {
		parsed.records = map[string]*record{}
	}
	parsed.records[string(text)] = r
	return new(*r), nil
}

// last returns the last line about an extract, or nil. With a revision other than 0 it is the last about that one,
// unless the extract is deleted.
func (j *journal) last(number, revision int) (*record, error) {
	for {
		for _, r := range j.byNumber[number] {
			if r.Deleted || revision == 0 || r.Revision == revision {
				return r, nil
			}
		}
		if r, err := j.record(len(j.records)); r == nil || r.SoFar.Highest < number {
			return nil, err
		}
	}
}

// walk visits the state of each extract, deleted ones too, from the last changed one back. It stops early once
// settled says that nothing within the summary of the remaining lines can matter.
func (j *journal) walk(visit func(*record), settled func(rest summary) bool) error {
	for back := 0; ; back++ {
		r, err := j.record(back)
		if r == nil || settled != nil && settled(r.SoFar) {
			return err
		}
		if j.byNumber[r.Number][0] == r {
			visit(r)
		}
	}
}

// collect is [journal.walk] that returns the states that fit, newest first.
func (j *journal) collect(fits func(*record) bool, settled func(rest summary) bool) (found []*record, err error) {
	err = j.walk(func(r *record) {
		if fits(r) {
			found = append(found, r)
		}
	}, settled)
	slices.SortFunc(found, func(a, b *record) int { return NewestFirst(a.Entry, b.Entry) })
	return found, err
}

func (j *journal) summary() summary {
	if len(j.records) == 0 {
		return summary{}
	}
	return j.records[0].SoFar
}

// addLines makes changes durable. The caller holds the store's lock, and opened the journal under it. Commits is how many
// of the changes bring new data.
func (j *journal) addLines(commits int, changes ...record) error {
	if err := j.checkLength(); err != nil {
		return err // more lines would hide the loss
	}
	sum := j.summary()
	sum.Commits += commits
	texts := make([][]byte, len(changes))
	due, err := j.exportsDue()
	if err != nil {
		return err
	}
	for i, r := range changes {
		if due[r.Number] = r.Entry; !r.ExportDue || r.Deleted {
			delete(due, r.Number)
		}
		sum = sum.with(r.Entry)
		sum.ExportsDue = new(len(due))
		r.FormatVersion, r.SoFar = formatVersion, sum
		if texts[i], err = json.Marshal(r); err != nil {
			return err
		}
	}
	return j.log.Append(texts...)
}

// checkLength notices a journal that has lost its last lines.
func (j *journal) checkLength() error {
	if !j.log.LostLines() {
		return nil
	}
	return j.damaged(fmt.Sprintf("has lost the lines after byte %d, according to %s", j.log.End(), j.path()+linelog.NoteSuffix))
}

// checkNoFolder notices a revision that was committed and that the journal does not list. That finds a lost line also
// where the note of the journal's length is missing, or as old as the journal.
func (j *journal) checkNoFolder(number, revision int) error {
	dir := folder(j.stream, number, revision)
	// A commit has its folder in staging until it is in the journal. The second look is for one that was cleared away
	// and begun anew during the first.
	for range 2 {
		if there, err := j.store.fs.Exists(dir); !there {
			return err
		}
		if staged, err := j.store.fs.Exists(staging(dir)); staged || err != nil {
			return err
		}
		now, err := j.reopen()
		if err != nil {
			return err
		}
		if r, err := now.last(number, revision); r != nil || err != nil {
			return err
		}
	}
	return j.damaged("has lost the line about the folder " + path.Base(dir))
}
