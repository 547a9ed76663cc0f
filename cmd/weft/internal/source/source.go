// Package source gets a stream's files: from a folder, a bucket, an SFTP server, a command, a URL or a database, or as
// they are handed over. A kind of source is one file here, and one row in [kinds].
package source

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/history"
)

// kind is one way to get a stream's files.
type kind struct {
	serves func(Pull) bool
	// list returns what there is to fetch: the files that match a pattern, or else just one. Any connection that they
	// share lasts until ctx ends.
	list func(context.Context, Pull) ([]Delivery, error)
}

// kinds is in the order in which they are tried.
var kinds = []kind{
	{func(p Pull) bool { return p.hasScheme("s3") }, listBucket},
	{func(p Pull) bool { return p.hasScheme("sftp") }, listSFTP},
	{func(p Pull) bool { return p.Stream.Source != "" }, listFolder},
	{func(p Pull) bool { return p.Stream.URL != "" }, listURL},
	{func(p Pull) bool { return p.Stream.Database != "" }, listQuery},
	{func(p Pull) bool { return len(p.Stream.Command) > 0 }, listCommand},
}

// Pull is what a stream's source is asked for.
type Pull struct {
	// Dir is the project's folder.
	Dir    string
	Stream *config.Stream
	// Date is the extract's, in the project's zone. Window need not be set.
	Date   time.Time
	Window history.Window
	// Taken has, by path, the files of a pattern that have given an extract.
	Taken map[string]extracts.Received
	// ArrivedBy, if set, leaves the files of a pattern that were modified after it for later.
	ArrivedBy time.Time
}

// Deliveries returns what the stream's source has to fetch, each under the stream's time limit: the new files of a
// pattern in name order, or else just one. They can be opened until ctx ends.
func (p Pull) Deliveries(ctx context.Context) ([]Delivery, error) {
	own := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.serves(p) })]
	limit, listing := newTimeLimit(ctx, p.Stream)
	found, err := timed(limit, func() ([]Delivery, error) { return own.list(listing, p) })
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i] = limited(p.Stream, found[i])
	}
	if p.Stream.Source == "" {
		return found, nil
	}
	return p.newFiles(ctx, found)
}

// day returns the day that "from", "to" or "date" stands for.
func (p Pull) day(name string) (string, error) {
	day := map[string]string{"from": p.Window.From, "to": p.Window.To, "date": p.Date.Format(time.DateOnly)}[name]
	if day == "" {
		return "", errs.Usagef(`stream %q asks its source for the day %q, so it needs a window; give --from and --to, `+
			`or set one such as lookback = "30d"`, p.Stream.Name, name)
	}
	return day, nil
}

// Delivery is a file that is about to be received.
type Delivery struct {
	About extracts.Received
	// Open starts the delivery. The file is whole only if reading it ends in [io.EOF].
	Open func(context.Context) (Content, error)

	// settle is how long to wait before the file can be taken for complete.
	settle time.Duration
}

// Content is the bytes of a [Delivery].
type Content struct {
	io.ReadCloser
	// Name replaces that of the delivery, where only the source's answer tells the format.
	Name string
	// Settings are how to read a file that weft has written itself. They go before any of the user's.
	Settings format.Settings
}

// Error says that a stream's source gave no file. It holds no secret.
type Error struct {
	Stream  string
	Message string
	// RetryAt, if set, is the time before which the server does not want to be asked again.
	RetryAt time.Time
}

func (e *Error) Error() string {
	return fmt.Sprintf("the source of %q failed: %s", e.Stream, e.Message)
}

// Reader delivers the bytes of r under a name.
func Reader(name string, r io.Reader) Delivery {
	return Delivery{About: extracts.Received{Name: AsText(name)}, Open: func(ctx context.Context) (Content, error) {
		return Content{ReadCloser: input.Until(ctx, io.NopCloser(r))}, nil
	}}
}

// readCloser is an [io.ReadCloser] made of functions.
type readCloser struct {
	read  func([]byte) (int, error)
	close func() error
}

func (r readCloser) Read(data []byte) (int, error) { return r.read(data) }

func (r readCloser) Close() error { return r.close() }

// explained rewords the errors of a read, other than its end.
func explained(read func([]byte) (int, error), explain func(error) error) func([]byte) (int, error) {
	return func(data []byte) (int, error) {
		n, err := read(data)
		if err != nil && err != io.EOF { //nolint:errorlint // a broken connection may wrap it
			err = explain(err)
		}
		return n, err
	}
}

// AsText spells out the bytes of a file's name that are not UTF-8, so that it fits in a manifest and in a cell.
func AsText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
