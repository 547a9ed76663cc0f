// Package destination sends rows to where they are used: files, and tables of databases.
//
// [Settings.Open] finds the kind of an address in one table, kinds, and returns a [Target]. To add a kind, write a
// [Destination] in a file of its own, and add a row there.
package destination

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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

// kind is a sort of destination, and the addresses that name it.
type kind struct {
	// schemes start its addresses. A kind without any is a local file, with one of the extensions if there are some.
	schemes, extensions []string
	isTable             bool
	Destination
}

// kinds is searched from the top.
var kinds = []kind{
	{schemes: []string{"postgres", "postgresql"}, isTable: true, Destination: postgres},
	{schemes: []string{"mysql"}, isTable: true, Destination: mysql},
	{extensions: []string{".sqlite", ".sqlite3"}, isTable: true, Destination: sqlite},
	{extensions: []string{".duckdb"}, isTable: true, Destination: duckDB},
	{schemes: []string{remote.S3}, Destination: files(openBucket)},
	{schemes: []string{remote.SFTP}, Destination: files(openSFTP)},
	{Destination: files(openDisk)},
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
	kind *kind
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
	if isAddress {
		login := t.address[:strings.LastIndex(t.address, "@")+1]
		_, parameters, _ := strings.Cut(t.address, "?")
		t.secrets.Add(login)
		t.secrets.Add(parameters)
	} else if !filepath.IsAbs(t.address) && dir != "" {
		t.address = filepath.Join(dir, t.address)
	}
	at := slices.IndexFunc(kinds, func(k kind) bool {
		if isAddress || k.schemes != nil {
			return isAddress && slices.Contains(k.schemes, strings.ToLower(scheme))
		}
		return k.extensions == nil || slices.Contains(k.extensions, strings.ToLower(filepath.Ext(t.address)))
	})
	if at < 0 {
		return nil, fmt.Errorf("starts with %s://, which weft cannot write to; write a path, or start with %s",
			t.secrets.Hide(scheme), phrase.QuoteAll(allSchemes(), "or"))
	}
	t.kind = &kinds[at]
	if d, ok := t.kind.Destination.(*dialect); ok && t.check() == nil {
		return t, d.checkTarget(t)
	}
	return t, t.check()
}

func allSchemes() (all []string) {
	for _, k := range kinds {
		if k.schemes != nil {
			all = append(all, k.schemes[0]+"://")
		}
	}
	return all
}

// IsTable reports whether the target is a table of a database, and not a file.
func (t *Target) IsTable() bool { return t.kind.isTable }

// Path returns the file on this machine that the target is or lies in, or nothing.
func (t *Target) Path() string {
	if t.kind.schemes != nil {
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
	if err != nil {
		if shown := t.secrets.Hide(err.Error()); shown != err.Error() {
			err = errors.New(shown)
		}
	}
	return receipt, err
}
