package destination

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	driver "github.com/go-sql-driver/mysql"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/typing"
)

// utcComment marks a column of times that had offsets. MySQL's own type for those ends in 2038.
const utcComment = " COMMENT 'UTC'"

var mysql = &dialect{
	kind:          database.MySQL,
	defaultSchema: "SELECT database()",
	checkName: func(name string) error {
		switch {
		case utf8.RuneCountInString(name) > 64:
			return errors.New("has more than the 64 characters that MySQL allows; shorten it")
		case strings.HasSuffix(name, " ") || strings.ContainsFunc(name, func(r rune) bool { return r > 0xFFFF }):
			return errors.New("ends in a space or has an emoji, which MySQL does not allow; rename it")
		}
		return nil
	},
	ignoresCase: true, commitsDDL: true, anonymousParameters: true,
	types: typeNames{
		text: "LONGTEXT", integer: "BIGINT", date: "DATE", time: "DATETIME(6)", zonedTime: "DATETIME(6)" + utcComment,
		boolean: "TINYINT(1)", maxDigits: 65, maxPlaces: 30,
		key: "VARCHAR(64)", tableOptions: mysqlOptions, temporaryOptions: mysqlOptions,
	},
	begin: beginMySQL,
	describe: `SELECT column_name, concat(column_type, if(column_comment = 'UTC', ' COMMENT ''UTC''', ''))
		FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`,
	typeOf: parseMySQLType,
	alter: func(s *session, from, to column, _ bool) error {
		return s.do("ALTER TABLE " + s.table() + " MODIFY COLUMN " + from.sqlName() + " " + to.SQL)
	},
	index: "CREATE INDEX %s ON %s (%s)",
	// Without an index, MariaDB compares each row with each key.
	keyColumn: func(c column) string {
		prefix := ""
		if c.Kind == typing.Text {
			prefix = fmt.Sprintf("(%d)", min(cmp.Or(c.Length, 100), 100))
		}
		return fmt.Sprintf("%s %s, INDEX (%[1]s%[3]s)", c.sqlName(), c.SQL, prefix)
	},
	deleteKeys: "DELETE %[1]s FROM %[1]s JOIN %[2]s USING (%[3]s)",
	copy:       copyMySQL,
}

// mysqlOptions give transactions, all of Unicode, and text that compares with its letter case.
const mysqlOptions = " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin"

func parseMySQLType(sql string) columnType {
	plain, isUTC := strings.CutSuffix(sql, utcComment)
	t := parseType(plain)
	if t.SQL = sql; strings.EqualFold(plain, "tinyint(1)") {
		t.Kind = typing.Boolean
	}
	if t.Kind == typing.Time {
		if t.Zoned = isUTC || strings.HasPrefix(plain, "timestamp"); !strings.Contains(plain, "(") {
			t.Places = 0
		}
	}
	return t
}

func beginMySQL(s *session) error {
	// This lock outlasts the commits that DDL makes, and ends with the connection.
	locked, err := s.text("SELECT get_lock(?, ?)", ownPrefix+s.id(), int64(database.LockTimeout.Seconds()))
	if err != nil || locked != "1" {
		return cmp.Or(err, errors.New("another load holds it; try again later"))
	}
	engine, err := s.text("SELECT coalesce(engine, 'view') FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
		s.schema, s.name)
	if err != nil || engine != "" && engine != "InnoDB" {
		return cmp.Or(err, fmt.Errorf("it is a %s table, which has no transactions; name one that uses InnoDB", engine))
	}
	if columns, err := s.columnsOf(ownPrefix + recordTable); err != nil || len(columns) > 0 {
		return err
	}
	exists, err := s.text("SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", s.schema)
	if err == nil && exists == "" {
		err = s.do("CREATE DATABASE IF NOT EXISTS " + database.QuoteName(s.schema))
	}
	if err != nil {
		return err
	}
	return s.do(s.createRecordTable())
}

func copyMySQL(s *session, table string, rows *typedRows) (added int64, err error) {
	// MySQL 8 refuses LOAD DATA LOCAL unless it is set up for it.
	if allowed, err := s.text("SELECT @@local_infile"); err != nil {
		return 0, err
	} else if allowed != "1" {
		return insertRows(s, table, rows, 10_000, func(_ *column, cell string) any { return cell })
	}
	reader := rand.Text()
	defer driver.DeregisterReaderHandler(reader)
	err = rows.pipe(s.run, appendTabbedRows, func(r io.Reader) (err error) {
		driver.RegisterReaderHandler(reader, func() io.Reader { return r })
		added, err = s.exec("LOAD DATA LOCAL INFILE 'Reader::" + reader + "' INTO TABLE " + table +
			" CHARACTER SET utf8mb4 (" + sqlNames(rows.columns) + ")")
		return err
	})
	if err != nil {
		return 0, err
	}
	// With LOCAL, the server cuts a value or skips a row and only warns, even in strict mode.
	warnings, err := s.conn.Texts(s.run.Context(), "SHOW WARNINGS LIMIT 1")
	if len(warnings) > 0 {
		return 0, fmt.Errorf("MySQL would change or skip a value: %s; correct the cell, or change the column", warnings[0][2])
	}
	return added, err
}

// appendTabbedRows appends rows as LOAD DATA reads them by default.
func appendTabbedRows(dst []byte, _ []column, cells [][]string) []byte {
	for row := range cells[0] {
		for _, column := range cells {
			cell := column[row]
			if cell == "" {
				dst = append(dst, `\N`...)
			}
			for i := range len(cell) {
				if c := cell[i]; c == '\\' || c == '\t' || c == '\n' {
					dst = append(dst, '\\')
				}
				dst = append(dst, cell[i])
			}
			dst = append(dst, '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}
