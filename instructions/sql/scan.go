//go:build cgo

package sql

/*
#include <stdint.h>
#include <stdlib.h>

void weftBindScan(void *);
void weftStartScan(void *);
void weftContinueScan(void *, void *);
void weftRelease(void *);
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
)

// addTable makes an input readable under its name, through a table function that DuckDB calls back.
func (db *database) addTable(in *input, function string) error {
	f := duckdb.CreateTableFunction()
	defer duckdb.DestroyTableFunction(&f)
	duckdb.TableFunctionSetName(f, function)
	duckdb.TableFunctionSetExtraInfo(f, newHandle(in), C.weftRelease)
	duckdb.TableFunctionSupportsProjectionPushdown(f, true)
	duckdb.TableFunctionSetBind(f, C.weftBindScan)
	duckdb.TableFunctionSetInit(f, C.weftStartScan)
	duckdb.TableFunctionSetFunction(f, C.weftContinueScan)
	if duckdb.RegisterTableFunction(db.conn, f) != duckdb.StateSuccess {
		return fmt.Errorf("DuckDB refuses the table %s", phrase.Quote(in.name))
	}
	return db.exec(in.view(function))
}

// newHandle returns a pointer that C may keep in place of a Go value, until it calls weftRelease.
func newHandle(value any) unsafe.Pointer {
	p := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(p) = cgo.NewHandle(value)
	return p
}

func fromHandle[T any](p unsafe.Pointer) T { return (*cgo.Handle)(p).Value().(T) }

//export weftRelease
func weftRelease(p unsafe.Pointer) {
	(*cgo.Handle)(p).Delete()
	C.free(p)
}

//export weftBindScan
func weftBindScan(p unsafe.Pointer) {
	info := duckdb.BindInfo{Ptr: p}
	in := fromHandle[*input](duckdb.BindGetExtraInfo(info))
	for i, t := range in.types {
		logical := logicalType(t)
		duckdb.BindAddResultColumn(info, scanColumn(i), logical)
		duckdb.DestroyLogicalType(&logical)
	}
	duckdb.BindSetCardinality(info, duckdb.IdxT(in.rows.Len()), true)
}

//export weftStartScan
func weftStartScan(p unsafe.Pointer) {
	info := duckdb.InitInfo{Ptr: p}
	s := &scan{input: fromHandle[*input](duckdb.InitGetExtraInfo(info))}
	for i := range duckdb.InitGetColumnCount(info) {
		s.columns = append(s.columns, duckdb.InitGetColumnIndex(info, i))
	}
	duckdb.InitSetInitData(info, newHandle(s), C.weftRelease)
}

//export weftContinueScan
func weftContinueScan(p, chunk unsafe.Pointer) {
	info := duckdb.FunctionInfo{Ptr: p}
	// A panic must not unwind through DuckDB.
	defer func() {
		if cause := recover(); cause != nil {
			duckdb.FunctionSetError(info, fmt.Sprint("internal error, please report it: ", cause))
		}
	}()
	s := fromHandle[*scan](duckdb.FunctionGetInitData(info))
	if err := s.fill(duckdb.DataChunk{Ptr: chunk}); err != nil {
		s.scanError = err
		duckdb.FunctionSetError(info, err.Error())
	}
}

// scan is one reading of an input.
type scan struct {
	*input
	columns   []duckdb.IdxT // those that the query uses
	page, row int           // the next to read
	arena     engine.Arena
}

// fill puts the next rows in a chunk. Every chunk but the last is full, whatever the size of the buffer's pages.
func (s *scan) fill(chunk duckdb.DataChunk) error {
	s.arena.Reset()
	records := engine.MakeDirty[*spill.Record](&s.arena, int(duckdb.VectorSize()))[:0]
	for len(records) < cap(records) && s.page < s.rows.Pages() {
		page, err := s.rows.Page(&s.arena, s.page)
		if err != nil {
			return err
		}
		end := min(len(page), s.row+cap(records)-len(records))
		if records, s.row = append(records, page[s.row:end]...), end; end == len(page) {
			s.page, s.row = s.page+1, 0
		}
	}
	if len(records) > 0 {
		b := s.rows.Batch(&s.arena, records)
		for i, column := range s.columns {
			// To count rows, DuckDB asks for a column that is not there.
			if column >= duckdb.IdxT(len(s.types)) {
				continue
			}
			vector := duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i))
			if err := fillVector(vector, s.types[column], b, int(column), s.rows.Header[column].Name); err != nil {
				return err
			}
		}
	}
	duckdb.DataChunkSetSize(chunk, duckdb.IdxT(len(records)))
	return nil
}
