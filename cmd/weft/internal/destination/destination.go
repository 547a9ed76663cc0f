// Package destination sends rows to where they are used: files, and tables of databases.
//
// [Settings.Open] finds the kind of an address in one table, kinds, and returns a [Target]. To add a kind, write a
// [Destination] in a file of its own, and add a row there.
package destination

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// Destination is a place that can be made to hold some rows.
type Destination interface {
	// Send makes the target hold the data, or fails and leaves it as it was.
	Send(run *engine.Run, to *Target, data Data) (Receipt, error)
}

// kinds has the destinations by the kind of their database, or else by the start of their addresses.
var kinds = map[string]Destination{
	string(database.Postgres): postgres,
	string(database.MySQL):    mysql,
	string(database.SQLite):   sqlite,
	string(database.DuckDB):   duckDB,
	"s3://":                   files(openBucket),
	"sftp://":                 files(openSFTP),
	"":                        files(openDisk),
}

// Receipt says what a destination was sent.
type Receipt struct {
	// To names the destination, without secrets.
	To      string `json:"to"`
	IsTable bool   `json:"is_table,omitempty"`
	// Unchanged says that it held the data already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Sent and Removed count the rows of a table.
	Sent    int64 `json:"rows_sent,omitempty"`
	Removed int64 `json:"rows_removed,omitempty"`
	// Split is set for an export with split_by.
	Split *SplitReceipt `json:"files,omitempty"`
	// Respelled names the columns whose numbers or dates it got in plain notation.
	Respelled []string `json:"respelled,omitempty"`
}

func (r Receipt) String() string {
	switch {
	case r.Unchanged:
		return r.To + ": up to date already"
	case r.IsTable:
		return fmt.Sprintf("%s: %s sent, %d removed", r.To, phrase.Count(r.Sent, "row"), r.Removed)
	case r.Split != nil:
		return fmt.Sprintf("%s: %s written, %d removed", r.To, phrase.Count(r.Split.Written, "file"), r.Split.Removed)
	}
	return r.To
}

// Target is a destination whose address is known. Nothing has been opened or contacted yet.
type Target struct {
	Settings
	kind Destination
	// address is To with its variables filled in, and for a local file its whole path. It may hold secrets.
	address string
	// secrets are hidden in every error of [Target.Send].
	secrets secret.Set

	// A target that is no table has these: its server, if any, its path there, and a format such as "csv.gz".
	server       remote.Address
	file, format string
	// lasting is the address in a form that outlasts a new password and a move of the project.
	lasting string
}

// ErrUnset is wrapped by the error for an address with an environment variable that has no value.
var ErrUnset = errors.New("its address")

// Open checks the settings, and finds the destination that they name. Paths start from dir.
func (s Settings) Open(dir string) (*Target, error) {
	t := &Target{Settings: s}
	err := s.checkWritten()
	if err != nil {
		return nil, err
	}
	if t.address, err = t.secrets.ExpandAddress(s.To); err != nil {
		return nil, fmt.Errorf("%w %w", ErrUnset, err)
	}
	t.lasting = secret.Redact(t.address)
	scheme, _, isAddress := strings.Cut(t.address, "://")
	start := ""
	if isAddress {
		start = strings.ToLower(scheme) + "://"
		login := t.address[:strings.LastIndex(t.address, "@")+1]
		_, parameters, _ := strings.Cut(t.address, "?")
		t.secrets.Add(login)
		t.secrets.Add(parameters)
	} else if !filepath.IsAbs(t.address) && dir != "" {
		t.address = filepath.Join(dir, t.address)
	}
	if t.kind = kinds[cmp.Or(string(database.KindOf(t.address)), start)]; t.kind == nil {
		return nil, fmt.Errorf(`starts with %s://, which weft cannot write to; write a path, or start with `+
			`"postgres://", "mysql://", "s3://" or "sftp://"`, t.secrets.Hide(scheme))
	}
	return t, t.check()
}

// IsTable reports whether the target is a table of a database, and not a file.
func (t *Target) IsTable() bool { return database.KindOf(t.address) != "" }

// Path returns the file on this machine that the target is or lies in, or nothing.
func (t *Target) Path() string {
	if remote.IsAddress(t.address) {
		return ""
	}
	return t.address
}

// FileName returns the last part of the path of a target that is no table.
func (t *Target) FileName() string { return filepath.Base(t.file) }

// Place returns a text that is the same for two targets if they are one file or table. It may hold secrets.
func (t *Target) Place() string {
	if t.Path() != "" {
		return durable.FollowLinks(t.Path()) + " " + t.Table
	}
	if !t.IsTable() {
		return t.server.Scheme + "://" + t.server.Host + "/" + t.file + " "
	}
	// The user and the parameters stay, since they may choose the server or the schema.
	return t.address + " " + t.Table
}

// Send makes the target hold the data, or fails and leaves it as it was. Its errors hold no secret.
func (t *Target) Send(run *engine.Run, data Data) (Receipt, error) {
	receipt, err := t.kind.Send(run, t, data)
	receipt.To, receipt.IsTable = t.String(), t.IsTable()
	return receipt, t.secrets.HideError(err)
}
