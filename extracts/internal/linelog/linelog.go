// Package linelog is a file of checksummed lines that only grows, and is read from its end backwards.
//
// A line is eight hex digits of checksum, a space, its text, and a line feed. What follows the last line feed is a
// line that is being written, or whose writer died, and does not count.
//
// A log that has lost whole lines from its end would look sound, so its length is also noted in a file beside it. That
// happens after the log is synced, and a reader looks at the note first, so a sound log is never the shorter.
package linelog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"

	"github.com/weft/weft/internal/durable"
)

const (
	linePrefix   = "%08x "
	prefixLength = 9
	firstRead    = 4 << 10
	// NoteSuffix makes the name of the note from that of its log.
	NoteSuffix = ".end"
)

// Log is a log as it was when it was opened. It is for one goroutine.
type Log struct {
	fs      durable.FS
	path    string
	damaged func(problem string) error

	end, notedEnd int64
	unread        []byte // the bytes from start on that come before the lines read so far
	start         int64
}

// Open opens a log, which need not exist yet. Damaged makes the error for what is wrong with it.
func Open(files durable.FS, path string, damaged func(problem string) error) (*Log, error) {
	l := &Log{fs: files, path: path, damaged: damaged}
	if err := l.readNote(); err != nil {
		return nil, err
	}
	file, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return nil, err
	}
	l.start, err = durable.Size(file)
	_ = file.Close()
	if err != nil {
		return nil, err
	}
	unfinished, err := l.cutLine()
	if err != nil {
		return nil, err
	}
	if _, whole := textOf(unfinished[:max(len(unfinished)-1, 0)]); whole {
		return nil, damaged("has lost the end of its last line")
	}
	l.end = l.Unread()
	return l, nil
}

// End returns where the last line ends.
func (l *Log) End() int64 { return l.end }

// Unread returns where the lines end that have not been read yet.
func (l *Log) Unread() int64 { return l.start + int64(len(l.unread)) }

// LostLines reports whether the log is shorter than it has been.
func (l *Log) LostLines() bool { return l.end < l.notedEnd }

// Previous returns the text of the last line that has not been read yet, or nil if there is none. After an error the
// log is of no more use.
func (l *Log) Previous() ([]byte, error) {
	if len(l.unread) == 0 {
		return nil, nil
	}
	l.unread = l.unread[:len(l.unread)-1]
	line, err := l.cutLine()
	if err != nil {
		return nil, err
	}
	text, intact := textOf(line)
	if !intact {
		return nil, l.damaged(fmt.Sprintf("%s at byte %d", durable.ChecksumDiffers, l.Unread()))
	}
	return text, nil
}

// cutLine takes from the unread bytes what follows their last line feed.
func (l *Log) cutLine() ([]byte, error) {
	for {
		if at := bytes.LastIndexByte(l.unread, '\n') + 1; at > 0 || l.start == 0 {
			line := l.unread[at:]
			l.unread = l.unread[:at]
			return line, nil
		}
		size := min(l.start, max(firstRead, l.end-l.start, int64(len(l.unread))))
		// The file is shorter than it was if a writer has just cut off an unfinished line.
		more, err := l.readUpTo(l.path, l.start-size, size)
		if err != nil {
			return nil, err
		}
		l.start, l.unread = l.start-size, append(more, l.unread...)
	}
}

func (l *Log) readUpTo(name string, offset, size int64) ([]byte, error) {
	file, err := l.fs.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// Append adds lines and syncs them. The caller keeps other writers away from before it opened the log.
func (l *Log) Append(texts ...[]byte) error {
	var lines []byte
	for _, text := range texts {
		lines = appendLine(lines, text)
	}
	if err := l.write(lines); err != nil {
		return durable.Failed(err)
	}
	if l.end == 0 { // the log is new, and perhaps its folder
		dir := path.Dir(l.path)
		if err := errors.Join(l.fs.SyncFolder(dir), l.fs.SyncFolder(path.Dir(dir))); err != nil {
			return err
		}
	}
	l.end += int64(len(lines))
	l.writeNote()
	return nil
}

func (l *Log) write(lines []byte) (err error) {
	file, err := l.fs.OpenFile(l.path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := file.Truncate(l.end); err != nil { // an unfinished line goes
		return err
	}
	if _, err := file.Seek(l.end, io.SeekStart); err != nil {
		return err
	}
	if _, err := file.Write(lines); err != nil {
		return err
	}
	return durable.Sync(file)
}

// writeNote neither syncs nor fails: the lines are durable already, and an old or torn note raises no false alarm.
func (l *Log) writeNote() {
	if file, err := l.fs.OpenFile(l.path+NoteSuffix, os.O_WRONLY|os.O_CREATE); err == nil {
		_, _ = file.Write(appendLine(nil, strconv.AppendInt(nil, l.end, 10)))
		_ = file.Close()
	}
}

func (l *Log) readNote() error {
	const longest = prefixLength + 20
	note, err := l.readUpTo(l.path+NoteSuffix, 0, longest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	line, _, _ := bytes.Cut(note, []byte{'\n'})
	if text, intact := textOf(line); intact {
		l.notedEnd, _ = strconv.ParseInt(string(text), 10, 64)
	}
	return err
}

func appendLine(dst, text []byte) []byte {
	return fmt.Appendf(dst, linePrefix+"%s\n", durable.Checksum(text), text)
}

// textOf returns the text of a line without its end, and whether that matches its checksum.
func textOf(line []byte) (text []byte, intact bool) {
	if len(line) <= prefixLength {
		return nil, false
	}
	text = line[prefixLength:]
	return text, string(line[:prefixLength]) == fmt.Sprintf(linePrefix, durable.Checksum(text))
}
