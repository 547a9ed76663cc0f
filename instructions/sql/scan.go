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
	if duckdb.RegisterTableFunction(db.Conn, f) != duckdb.StateSuccess {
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
	if s, ok := (*cgo.Handle)(p).Value().(*scan); ok {
		s.close()
	}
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
	duckdb.InitSetMaxThreads(info, duckdb.IdxT(max(s.chunks(), 1)))
	duckdb.InitSetInitData(info, newHandle(s), C.weftRelease)
}

//export weftContinueScan
func weftContinueScan(p, chunk unsafe.Pointer) {
	info := duckdb.FunctionInfo{Ptr: p}
	s := fromHandle[*scan](duckdb.FunctionGetInitData(info))
	if err := s.fill(duckdb.DataChunk{Ptr: chunk}); err != nil {
		s.scanError.Store(&err)
		duckdb.FunctionSetError(info, err.Error())
	}
}
