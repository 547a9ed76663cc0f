package destination

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/typing"
)

var duckDB = &dialect{
	kind:          database.DuckDB,
	defaultSchema: "SELECT current_schema()",
	ignoresCase:   true, ignoresTableCase: true,
	utcSuffix: "+00:00",
	types: typeNames{
		text: "VARCHAR", integer: "BIGINT", date: "DATE", time: "TIMESTAMP", zonedTime: "TIMESTAMPTZ", boolean: "BOOLEAN",
		maxDigits: typing.MaxPrecision, maxPlaces: typing.MaxPrecision, key: "VARCHAR",
	},
	begin: beginDuckDB,
	describe: `SELECT column_name, data_type FROM duckdb_columns()
		WHERE database_name = current_database() AND lower(schema_name) = lower($1) AND lower(table_name) = lower($2)
		AND table_oid IN (SELECT table_oid FROM duckdb_tables()) ORDER BY column_index`,
	typeOf: parseType,
	alter:  alterInPlace,
	copy:   copyDuckDB,
}

// beginDuckDB needs no lock, since only one connection at a time has the file.
func beginDuckDB(s *session) error {
	// The file's name is that of the database, and may also be that of the schema.
	name, err := s.text("SELECT current_database()")
	if err != nil {
		return err
	}
	s.prefix = database.QuoteName(name) + "." + s.prefix
	return s.do("BEGIN", "CREATE SCHEMA IF NOT EXISTS "+strings.TrimSuffix(s.prefix, "."), s.createRecordTable())
}

// copyDuckDB goes through a CSV file, which DuckDB reads in parallel.
func copyDuckDB(s *session, table string, rows *typedRows) (int64, error) {
	file, err := scratch.Create(s.run.SpillDir)
	if err != nil {
		return 0, err
	}
	defer file.Discard()
	var longest atomic.Int64
	err = rows.write(s.run, file, func(dst []byte, _ []column, cells [][]string) []byte {
		for row := range cells[0] {
			start := len(dst)
			for _, column := range cells {
				// Each line starts with an empty cell, so that none is blank and no text passes for a byte order mark.
				dst = engine.AppendCell(append(dst, ','), column[row])
			}
			dst = append(dst, '\n')
			for size, known := int64(len(dst)-start), longest.Load(); size > known && !longest.CompareAndSwap(known, size); {
				known = longest.Load()
			}
		}
		return dst
	})
	if err != nil || rows.count.Load() == 0 {
		return 0, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return 0, err
	}
	path := file.Name()
	if _, err := os.Stat(path); err != nil { // it has no name, so that a kill leaves nothing behind
		path = fmt.Sprint("/dev/fd/", file.Fd())
	}
	var types strings.Builder
	for i, c := range rows.columns {
		fmt.Fprintf(&types, ", c%d: '%s'", i, c.SQL)
	}
	const usualLine = 512 << 10
	line := max(2*longest.Load(), usualLine)
	// By default DuckDB keeps what it has written in most of the machine's memory. It needs room for a group of rows on
	// each thread, and for the reader's buffers.
	const threads, groupRows = 2, 122_880
	memory := int64(32+len(rows.columns))<<20 + 2*threads*min(size, size/rows.count.Load()*groupRows) + 32*line
	if err := s.do(fmt.Sprint("SET threads = ", threads), fmt.Sprintf("SET memory_limit = '%d B'", memory)); err != nil {
		return 0, err
	}
	debug.FreeOSMemory() // DuckDB cannot use what Go has freed
	return s.exec(fmt.Sprintf(`INSERT INTO %s (%s) SELECT * EXCLUDE (empty) FROM read_csv($1, columns = {empty: 'VARCHAR'%s},
		auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n', max_line_size = %d, buffer_size = %d)`,
		table, sqlNames(rows.columns), &types, line, 2*line), path)
}
