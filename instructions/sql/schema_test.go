//go:build cgo

package sql_test

import "testing"

func TestFixedTypesReachSQL(t *testing.T) {
	const fix = `schema({id} = "text", {n} = "integer", {d} = "decimal(3)", {day} = "date", {t} = "time", {b} = "boolean",
		optional = matching("^[^i]"))
		rename({cost} = {d})
		join("left", "other", "id")
		`
	types := query(`SELECT typeof(id) i, typeof(n) n, typeof(cost) c, typeof(day) d, typeof(t) t, typeof(b) b FROM main`)
	for _, input := range []string{"id\n1\n", "id,n,d,day,t,b\n1,2.0,3,2026-01-05 00:00,2026-01-05,Yes\n"} {
		trial{script: fix + types, input: input, streams: map[string]string{"other": "id,x\n1,2\n"}}.
			gives(t, "i,n,c,d,t,b\nVARCHAR,BIGINT,\"DECIMAL(19,3)\",DATE,TIMESTAMP,BOOLEAN\n")
	}
}
