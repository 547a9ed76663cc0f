package extracts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"
)

// record is a line of a journal: the whole state of one extract after a change. The last line about an extract holds.
type record struct {
	FormatVersion int `json:"format_version"`
	Entry
	Manifest Digest `json:"manifest"`
	// BuiltFrom lists the extracts of this store that went into any revision.
	BuiltFrom []numberRange `json:"built_from,omitempty"`
	Deleted   bool          `json:"deleted,omitempty"`
	SoFar     tally         `json:"so_far"`
}

// tally sums up a line and all before it, which tells a backward reader when it may stop.
type tally struct {
	Highest    int       `json:"highest"`
	Commits    int       `json:"commits"`
	Newest     time.Time `json:"newest"`
	NewestSlot time.Time `json:"newest_slot,omitzero"`
}

func (t tally) with(e Entry) tally {
	if t.Highest == 0 || e.Date.After(t.Newest) {
		t.Newest = e.Date
	}
	if e.Scheduled && e.Date.After(t.NewestSlot) {
		t.NewestSlot = e.Date
	}
	t.Highest = max(t.Highest, e.Number)
	return t
}

// A line is eight hex digits of checksum, a space, a record as JSON, and a line feed.
const (
	linePrefix   = "%08x "
	prefixLength = 9
	firstRead    = 4 << 10
)

func (r *record) appendLine(dst []byte) ([]byte, error) {
	body, err := json.Marshal(r)
	return fmt.Appendf(dst, linePrefix+"%s\n", blockSum(body), body), err
}

// lineBody returns the JSON of a line without its end, if it matches its checksum.
func lineBody(line []byte) ([]byte, bool) {
	if len(line) <= prefixLength {
		return nil, false
	}
	body := line[prefixLength:]
	return body, string(line[:prefixLength]) == fmt.Sprintf(linePrefix, blockSum(body))
}

// journal reads one stream's journal backwards, from where it ended when it was opened.
type journal struct {
	store  *Store
	stream string
	end    int64 // of the last whole line

	records  []*record         // those read so far, last first
	byNumber map[int][]*record // the same, by extract
	unread   []byte            // the bytes before them, from start on
	start    int64
}

func (s *Store) openJournal(stream string) (*journal, error) {
	if err := CheckName(stream); err != nil {
		return nil, err
	}
	j := &journal{store: s, stream: stream, byNumber: map[int][]*record{}}
	info, err := s.fs.Stat(j.path())
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil
	}
	if err != nil {
		return nil, err
	}
	j.start = info.Size()
	// What follows the last line feed is a line that is being written, or whose writer died.
	torn, err := j.cutLine()
	if err != nil {
		return nil, err
	}
	if _, whole := lineBody(torn[:max(len(torn)-1, 0)]); whole {
		return nil, j.damaged("has lost the end of its last line")
	}
	j.end = j.start + int64(len(j.unread))
	_, err = j.record(0)
	return j, err
}

func (j *journal) path() string { return path.Join(j.stream, journalFile) }

func (j *journal) damaged(problem string) error {
	return &DamageError{Of: "stream " + j.stream, File: j.path(), Problem: problem}
}

func (j *journal) unlisted(folder string) error {
	return j.damaged(fmt.Sprintf("has lost the line about the folder %s", folder))
}

// record returns the line that is back lines before the last, or nil if there is none.
func (j *journal) record(back int) (*record, error) {
	for back >= len(j.records) {
		if len(j.unread) == 0 {
			return nil, nil
		}
		before := *j
		r, err := j.parseLast()
		if err != nil {
			*j = before
			return nil, err
		}
		j.records, j.byNumber[r.Number] = append(j.records, r), append(j.byNumber[r.Number], r)
	}
	return j.records[back], nil
}

func (j *journal) parseLast() (*record, error) {
	j.unread = j.unread[:len(j.unread)-1]
	line, err := j.cutLine()
	if err != nil {
		return nil, err
	}
	r := new(record)
	body, intact := lineBody(line)
	malformed := json.Unmarshal(body, r)
	if err := checkVersion("stream "+j.stream, r.FormatVersion); intact && err != nil {
		return nil, err
	}
	if !intact || malformed != nil {
		return nil, j.damaged(fmt.Sprintf("%s at byte %d", checksumDiffers, j.start+int64(len(j.unread))))
	}
	return r, nil
}

// cutLine takes from the unread bytes what follows their last line feed.
func (j *journal) cutLine() ([]byte, error) {
	for {
		if at := bytes.LastIndexByte(j.unread, '\n') + 1; at > 0 || j.start == 0 {
			line := j.unread[at:]
			j.unread = j.unread[:at]
			return line, nil
		}
		if err := j.readMore(); err != nil {
			return nil, err
		}
	}
}

func (j *journal) readMore() error {
	file, err := j.store.fs.Open(j.path())
	if err != nil {
		return err
	}
	defer file.Close()
	size := min(j.start, max(firstRead, j.end-j.start, int64(len(j.unread))))
	more := make([]byte, size)
	// The file is shorter than it was if a writer has just cut off a torn line.
	n, err := file.ReadAt(more, j.start-size)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	j.start, j.unread = j.start-size, append(more[:n], j.unread...)
	return nil
}

func (j *journal) tally() tally {
	if len(j.records) == 0 {
		return tally{}
	}
	return j.records[0].SoFar
}

// add makes changes durable. The caller holds the store's lock, and opened the journal under it. Commits is how many
// of the changes bring new data.
func (j *journal) add(commits int, changes ...record) error {
	var lines []byte
	sum := j.tally()
	sum.Commits += commits
	for _, r := range changes {
		sum = sum.with(r.Entry)
		r.FormatVersion, r.SoFar = FormatVersion, sum
		var err error
		if lines, err = r.appendLine(lines); err != nil {
			return err
		}
	}
	if err := j.write(lines); err != nil || j.end > 0 {
		return writeError(err)
	}
	return errors.Join(j.store.syncFolder(j.stream), j.store.syncFolder("."))
}

func (j *journal) write(lines []byte) (err error) {
	file, err := j.store.fs.OpenFile(j.path(), os.O_WRONLY|os.O_CREATE, filePermissions)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size != j.end {
		if err = file.Truncate(j.end); err == nil {
			_, err = file.Seek(j.end, io.SeekStart)
		}
	}
	if err != nil {
		return err
	}
	if _, err := file.Write(lines); err != nil {
		return err
	}
	return syncFile(file)
}
