package destination

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

var postgres = &dialect{
	kind:          database.Postgres,
	defaultSchema: "SELECT current_schema()",
	checkName: func(name string) error {
		if len(name) > 63 {
			return fmt.Errorf("has %d bytes, which PostgreSQL would cut to 63; shorten it", len(name))
		}
		return nil
	},
	rejectsNUL: true,
	utcSuffix:  "+00:00",
	types: typeNames{
		text: "text", integer: "bigint", date: "date", time: "timestamp", zonedTime: "timestamptz", boolean: "boolean",
		// Whole numbers are numeric too, since a column under a view cannot be widened when a fraction comes.
		anyNumber: true, number: "numeric", maxPlaces: typing.MaxPrecision,
		key: "text", temporaryOptions: " ON COMMIT DROP",
	},
	begin: beginPostgres,
	describe: `SELECT a.attname, format_type(a.atttypid, a.atttypmod)
		FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = $2 AND c.relkind IN ('r', 'p') AND a.attnum > 0 AND NOT a.attisdropped
		ORDER BY a.attnum`,
	typeOf: parseType,
	alter:  alterInPlace,
	// Rows arrive by day, so a range for each block finds them, and costs a load next to nothing.
	index: "CREATE INDEX %s ON %s USING brin (%s)",
	copy:  copyPostgres,
}

func beginPostgres(s *session) error {
	begin := func(lock string) error {
		err := s.do("BEGIN ISOLATION LEVEL READ COMMITTED", fmt.Sprint("SET LOCAL lock_timeout = ", database.LockTimeout.Milliseconds()))
		if err == nil {
			_, err = s.exec("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", ownPrefix+lock)
		}
		return err
	}
	if columns, err := s.columnsOf(ownPrefix + recordTable); err != nil || len(columns) > 0 {
		return cmp.Or(err, begin(s.id()))
	}
	// IF NOT EXISTS fails when two run at once, and needs the right to create also when there is nothing to do.
	if err := begin("setup"); err != nil {
		return err
	}
	exists, err := s.text("SELECT 1 FROM pg_namespace WHERE nspname = $1", s.schema)
	if err == nil && exists == "" {
		err = s.do("CREATE SCHEMA " + database.QuoteName(s.schema))
	}
	if err == nil {
		err = s.do(s.createRecordTable(), "COMMIT")
	}
	if err != nil {
		return err
	}
	return begin(s.id())
}

// copyPostgres uses COPY's binary format, which spares the server's one core the parsing.
func copyPostgres(s *session, table string, rows *typedRows) (added int64, err error) {
	const header, trailer = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00", "\xff\xff"
	statement := "COPY " + table + " (" + sqlNames(rows.columns) + ") FROM STDIN (FORMAT binary)"
	err = rows.pipe(s.run, appendPostgresRows, func(r io.Reader) error {
		r = io.MultiReader(strings.NewReader(header), r, strings.NewReader(trailer))
		tag, err := s.conn.(*database.PostgresConn).Driver.PgConn().CopyFrom(s.run.Context(), r, statement)
		added = tag.RowsAffected()
		return err
	})
	return added, err
}

// postgresEpoch is 2000-01-01, in days from 1970.
const postgresEpoch = 10957

func appendPostgresRows(dst []byte, columns []column, cells [][]string) []byte {
	be := binary.BigEndian
	for row := range cells[0] {
		dst = be.AppendUint16(dst, uint16(len(columns)))
		for i := range columns {
			switch c, cell := &columns[i], cells[i][row]; {
			case cell == "":
				dst = be.AppendUint32(dst, math.MaxUint32)
			case c.Kind == typing.Text:
				dst = append(be.AppendUint32(dst, uint32(len(cell))), cell...)
			case c.Float:
				f, _ := strconv.ParseFloat(cell, 64)
				dst = be.AppendUint64(be.AppendUint32(dst, 8), math.Float64bits(f))
			case c.Kind == typing.Decimal:
				dst = appendNumeric(dst, cell)
			case c.Kind == typing.Integer:
				n, _ := strconv.ParseInt(cell, 10, 64)
				dst = be.AppendUint64(be.AppendUint32(dst, uint32(c.Bits/8)), uint64(n)<<(64-c.Bits))
				dst = dst[:len(dst)-8+c.Bits/8]
			case c.Kind == typing.Date:
				day, _ := scalar.ParsePlainDay(cell)
				dst = be.AppendUint32(be.AppendUint32(dst, 4), uint32(day.Days()-postgresEpoch))
			case c.Kind == typing.Time:
				clock, _, _ := scalar.ParseDate(cell, scalar.UnknownOrder)
				seconds, nanos := clock.Instant(time.UTC)
				dst = be.AppendUint64(be.AppendUint32(dst, 8), uint64((seconds-postgresEpoch*24*60*60)*1e6+int64(nanos)/1e3))
			default:
				dst = append(be.AppendUint32(dst, 1), cell[0]-'0')
			}
		}
	}
	return dst
}

// appendNumeric appends a plain number as its size, four 16-bit words (the count of digits, the weight of the first, the
// sign and the decimal places) and its digits in base 10,000.
func appendNumeric(dst []byte, plain string) []byte {
	var sign byte
	if plain[0] == '-' {
		sign, plain = 0x40, plain[1:]
	}
	whole, places := len(plain), 0
	if point := strings.IndexByte(plain, '.'); point >= 0 {
		whole, places = point, len(plain)-point-1
	}
	weight := (whole+3)/4 - 1
	count := weight + 1 + (places+3)/4
	dst = binary.BigEndian.AppendUint32(dst, uint32(8+2*count))
	dst = append(dst, byte(count>>8), byte(count), byte(weight>>8), byte(weight), sign, 0, byte(places>>8), byte(places))
	digit, lacks := 0, (whole-1)%4+1
	for i := range len(plain) {
		if i == whole {
			continue
		}
		digit = digit*10 + int(plain[i]-'0')
		if lacks--; lacks == 0 {
			dst, digit, lacks = append(dst, byte(digit>>8), byte(digit)), 0, 4
		}
	}
	if lacks < 4 {
		digit *= [4]int{1, 10, 100, 1000}[lacks]
		dst = append(dst, byte(digit>>8), byte(digit))
	}
	return dst
}
