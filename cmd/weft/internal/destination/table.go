package destination

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// dialect is all that differs between databases. It is the [Destination] for their tables; see table_load.go.
type dialect struct {
	kind database.Kind
	// defaultSchema is the query for the schema of a table that names none. Without it, a dot is part of a table's name.
	defaultSchema string
	// checkName says why the database would not keep a name as it is, if it would not.
	checkName func(name string) error
	// ignoresCase says that names of columns may not differ in letter case alone, and ignoresTableCase the same of tables.
	ignoresCase, ignoresTableCase bool
	// commitsDDL says that changing a table's columns ends the transaction.
	commitsDDL bool
	// anonymousParameters are ? and not $1.
	anonymousParameters bool
	// rejectsNUL says that text cannot hold the character 0.
	rejectsNUL bool
	// utcSuffix follows a time that has been moved to UTC.
	utcSuffix string
	types     typeNames

	// begin creates the schema and weft's record if they are missing, and waits until no other load has the table.
	// Unless commitsDDL is set, it starts the transaction.
	begin func(s *session) error
	// describe is the query for the name and type of each column of a table, by schema and name.
	describe string
	// typeOf reads a type as describe gives it.
	typeOf func(sql string) columnType
	// alter changes a column's type. Without keepValues the column may be emptied.
	alter func(s *session, from, to column, keepValues bool) error
	// index is the statement for an index, by its name, table and column, if one is of use.
	index string
	// keyColumn defines a column of a temporary table of keys, and deleteKeys is the statement that removes the rows with
	// those keys, by the two tables and the columns. Both have defaults.
	keyColumn  func(c column) string
	deleteKeys string
	// copy adds rows to a table on the fastest path, and returns how many it has added.
	copy func(s *session, table string, rows *typedRows) (int64, error)
}

// ownPrefix starts the names of weft's own tables.
const ownPrefix = "_weft_"

// Send implements [Destination].
func (d *dialect) Send(run *engine.Run, to *Target, data Data) (Receipt, error) {
	l := &load{session: &session{dialect: d}, to: to, data: data, callerRun: run, smallRun: run.Within(heldBytes)}
	defer l.smallRun.Close()
	err := l.attempt()
	if errors.Is(err, errKeepBlankTypes) {
		l.keepBlankTypes = true
		err = l.attempt()
	}
	if err != nil && run.Context().Err() != nil {
		return Receipt{}, context.Cause(run.Context())
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("cannot load %s: %w", to, err)
	}
	return l.receipt, nil
}

// checkTarget finds what is wrong with an address or a table's name, without connecting.
func (d *dialect) checkTarget(to *Target) error {
	if err := database.Check(to.address); err != nil {
		return fmt.Errorf("is a database, but %w", err)
	}
	schema, name, qualified := d.splitName(to.Table)
	if strings.HasPrefix(strings.ToLower(name), ownPrefix) {
		return fmt.Errorf("has the table %s, but names that start with %s are weft's own; choose another", phrase.Quote(to.Table), ownPrefix)
	}
	err := d.checkAnyName(name)
	if qualified && err == nil {
		err = d.checkAnyName(schema)
	}
	if err == nil && qualified && strings.Contains(name, ".") {
		err = errors.New("has more than one dot; write TABLE or SCHEMA.TABLE")
	}
	if err != nil {
		return fmt.Errorf("has the table %s, whose name %w", phrase.Quote(to.Table), err)
	}
	return nil
}

func (d *dialect) splitName(table string) (schema, name string, qualified bool) {
	if schema, name, qualified = strings.Cut(table, "."); qualified && d.defaultSchema != "" {
		return schema, name, true
	}
	return "", table, false
}

func (d *dialect) checkAnyName(name string) error {
	switch {
	case name == "":
		return errors.New("is empty; give it one")
	case strings.Contains(name, "\x00"):
		return errors.New("has the character 0; rename it")
	case d.checkName == nil:
		return nil
	}
	return d.checkName(name)
}

// checkColumnNames refuses names that the database would cut short or take for one.
func (d *dialect) checkColumnNames(header engine.Header) error {
	if len(header) == 0 {
		return errors.New("the result has no columns; keep at least one")
	}
	seen := map[string]string{}
	for _, field := range header {
		if err := d.checkAnyName(field.Name); err != nil {
			return fmt.Errorf("the name of column %s %w", phrase.Quote(field.Name), err)
		}
		if other, taken := seen[d.fold(field.Name)]; taken {
			return fmt.Errorf("%s cannot tell the columns %s and %s apart; rename one", d.kind, phrase.Quote(other), phrase.Quote(field.Name))
		}
		seen[d.fold(field.Name)] = field.Name
	}
	return nil
}

// fold returns what two names of one column have in common. SQLite and DuckDB know the cases of ASCII letters only.
func (d *dialect) fold(name string) string {
	if !d.ignoresCase {
		return name
	}
	if d.kind == database.MySQL {
		return strings.ToLower(name)
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

// session is a connection, and the table that it loads.
type session struct {
	*dialect
	run  *engine.Run
	conn database.Conn
	// schema and name are the table's, as they were written. prefix is the SQL that goes before a name in that schema.
	schema, name, prefix string
}

// start finds the table's schema, and waits until no other load has the table.
func (s *session) start(table string) (err error) {
	if s.schema, s.name, _ = s.splitName(table); s.defaultSchema == "" {
		return s.begin(s)
	}
	if s.schema == "" {
		if s.schema, err = s.text(s.defaultSchema); s.schema == "" {
			return cmp.Or(err, errors.New("the connection has no default schema; write the table as SCHEMA.TABLE"))
		}
	}
	s.prefix = database.QuoteName(s.schema) + "."
	return s.begin(s)
}

// table returns the SQL for the table, and own that for one of weft's beside it.
func (s *session) table() string          { return s.prefix + database.QuoteName(s.name) }
func (s *session) own(name string) string { return s.prefix + database.QuoteName(ownPrefix+name) }

// id returns a short text that differs from table to table.
func (s *session) id() string { return durable.DigestOf([]byte(s.table())).XXH128[:16] }

// parameter returns the placeholder for an argument, counted from 1.
func (s *session) parameter(n int) string {
	if s.anonymousParameters {
		return "?"
	}
	return fmt.Sprint("$", n)
}

func (s *session) exec(statement string, arguments ...any) (int64, error) {
	return s.conn.Exec(s.run.Context(), statement, arguments...)
}

// do runs statements until one fails.
func (s *session) do(statements ...string) error {
	for _, statement := range statements {
		if _, err := s.exec(statement); err != nil {
			return err
		}
	}
	return nil
}

// text returns the first cell of a result, or nothing if it has no rows.
func (s *session) text(query string, arguments ...any) (string, error) {
	rows, err := s.conn.Texts(s.run.Context(), query, arguments...)
	if len(rows) == 0 || err != nil {
		return "", err
	}
	return rows[0][0], nil
}

// columnsOf returns the columns of a table in the schema, or none if there is no such table.
func (s *session) columnsOf(name string) ([]column, error) {
	rows, err := s.conn.Texts(s.run.Context(), s.describe, s.schema, name)
	columns := make([]column, len(rows))
	for i, row := range rows {
		columns[i] = column{Name: row[0], columnType: s.typeOf(row[1])}
	}
	return columns, err
}

// alterInPlace is [dialect.alter] for PostgreSQL and DuckDB.
func alterInPlace(s *session, from, to column, keepValues bool) error {
	value := "NULL"
	if keepValues {
		value = from.sqlName()
	}
	return s.do(fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING CAST(%s AS %[3]s)", s.table(), from.sqlName(), to.SQL, value))
}
