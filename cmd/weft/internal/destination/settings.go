package destination

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Settings are one [[streams.NAME.export]] of weft.toml, or the flags of a command.
type Settings struct {
	// To is a path or an address, in which ${NAME} stands for an environment variable.
	To string `toml:"to"`

	Table string `toml:"table"`
	Mode  Mode   `toml:"mode"`
	// Adopt lets weft take over a table that it has not loaded from this stream.
	Adopt bool `toml:"adopt"`

	// Format goes before the extension of a file's name.
	Format string `toml:"-"`
	// MakeFolders creates the folders that a file needs.
	MakeFolders bool `toml:"-"`
}

// Mode says what a table holds.
type Mode string

// The modes. The empty one is Mirror.
const (
	Mirror Mode = "mirror" // the history, or else the latest extract
	Append Mode = "append" // every extract once
)

// String names the destination as it was written, without a login.
func (s Settings) String() string {
	if s.Table != "" {
		return fmt.Sprintf("table %s of %s", s.Table, withoutLogin(s.To))
	}
	return withoutLogin(s.To)
}

// withoutLogin cuts the user, the password and the parameters out of an address.
func withoutLogin(address string) string {
	scheme, rest, isAddress := strings.Cut(address, "://")
	if !isAddress {
		return address
	}
	at := strings.LastIndex(rest, "@")
	if strings.ContainsAny(rest[:at+1], "?#") { // the @ may as well be in a password among the parameters
		return scheme + "://..."
	}
	rest, _, _ = strings.Cut(rest[at+1:], "?")
	return scheme + "://" + rest
}

// check refuses settings that do not go with the kind of destination. Its errors follow the setting's name.
func (t *Target) check() error {
	switch {
	case t.To == "":
		return errors.New(`has no address; add one such as to = "out/{stream}.csv"`)
	case t.Mode != "" && t.Mode != Mirror && t.Mode != Append:
		return fmt.Errorf("has the mode %q; write %q or %q", t.Mode, Mirror, Append)
	case t.IsTable() && t.Table == "":
		return errors.New(`is a database; name its table, with table = "NAME" or with --table-name`)
	case t.IsTable() && t.Format != "":
		return errors.New("is a database, which has no format; leave that out")
	case !t.IsTable() && (t.Table != "" || t.Mode != "" || t.Adopt):
		return errors.New("has settings for a table, but is no database; start it with postgres:// or mysql://, " +
			"or end it in .duckdb or .sqlite")
	case t.Path() != "" && strings.HasSuffix(t.To, "}") && t.secrets.Hide(t.address) != t.address &&
		(filepath.Ext(t.address) == "" || strings.Contains(filepath.Base(t.address), "=")):
		// It may be a login such as "host=db password=secret", which must not become the name of a file.
		return errors.New("stands for neither an address nor a file with an extension; check the environment variable")
	}
	return nil
}
