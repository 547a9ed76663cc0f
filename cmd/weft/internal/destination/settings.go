package destination

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/internal/format/xlsx"
)

// Settings are one [[streams.NAME.export]] of weft.toml, or the flags of a command.
type Settings struct {
	// To is a path or an address, in which ${NAME} stands for an environment variable.
	To string `toml:"to"`

	Table string `toml:"table"`
	Mode  Mode   `toml:"mode"`
	// Adopt lets weft take over a table that it has not loaded from this stream.
	Adopt bool `toml:"adopt"`

	// SplitBy names the column for each of whose values there is a file.
	SplitBy string `toml:"split_by"`
	// Sheet names the one sheet to fill of a workbook, whose other sheets stay.
	Sheet string `toml:"sheet"`
	// StateDir is a folder of the store, for the lists of files that SplitBy needs and the locks that Sheet does.
	StateDir string `toml:"-"`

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
	if s.Sheet != "" {
		return fmt.Sprintf("sheet %q of %s", s.Sheet, withoutLogin(s.To))
	}
	return withoutLogin(s.To)
}

// withoutLogin cuts the user, the password and the parameters out of an address.
func withoutLogin(address string) string {
	scheme, rest, isAddress := strings.Cut(address, "://")
	if !isAddress {
		return address
	}
	if strings.EqualFold(scheme, remote.S3) || strings.EqualFold(scheme, remote.SFTP) { // a file's name may hold an @
		address, _, _ = strings.Cut(secret.Redact(address), "?")
		return address
	}
	at := strings.LastIndex(rest, "@")
	if strings.ContainsAny(rest[:at+1], "?#") { // the @ may as well be in a password among the parameters
		return scheme + "://..."
	}
	rest, _, _ = strings.Cut(rest[at+1:], "?")
	return scheme + "://" + rest
}

// checkWritten refuses what is wrong whatever the environment holds. Its errors follow the setting's name.
func (s Settings) checkWritten() error {
	switch {
	case s.To == "":
		return errors.New(`has no address; add one such as to = "out/{stream}.csv"`)
	case s.Mode != "" && s.Mode != Mirror && s.Mode != Append:
		return fmt.Errorf("has the mode %q; write %q or %q", s.Mode, Mirror, Append)
	case s.Table != "" && s.SplitBy+s.Sheet != "":
		return errors.New("has a table, but split_by and sheet are for files; keep one or the other")
	case s.SplitBy != "" && strings.Count(s.To, s.Placeholder()) == strings.Count(s.To, "$"+s.Placeholder()):
		return fmt.Errorf(`has split_by, but no %s in its name; write one such as "out/%[1]s.csv"`, s.Placeholder())
	}
	if err := xlsx.CheckSheetName(s.Sheet); err != nil {
		return fmt.Errorf("has a wrong sheet: %w", err)
	}
	return nil
}

// check refuses settings that do not go with the kind of destination. Its errors follow the setting's name.
func (t *Target) check() error {
	switch {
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
	case t.IsTable():
		return t.kind.(*dialect).checkTarget(t)
	}
	switch err := t.locateFile(); {
	case err != nil:
		return err
	case t.Sheet != "" && t.format != "xlsx":
		return errors.New("has a sheet, but is no workbook; end its name in .xlsx")
	case t.SplitBy != "" && strings.Count(t.file, t.Placeholder()) != strings.Count(t.address, t.Placeholder()):
		return fmt.Errorf("has %s in the name of its server or bucket; move it to the path", t.Placeholder())
	}
	return nil
}
