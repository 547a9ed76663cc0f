package spec

import (
	"fmt"
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

// stack returns the extracts of one stream, which come newest first, as one table. A renamed column would become two
// that are each half empty. So if a later extract lacks a column of an earlier one, the run stops as soon as it uses a
// column that some lack, unless missing columns are to be empty.
func stack(chosen []extracts.Chosen, tables []*Node, emptyIfMissing bool) *Node {
	all := plan.Stack(tables...)
	if emptyIfMissing || chosen[0].EmptyIfMissing || len(tables) == 1 {
		return all
	}
	// lacking names, for each column, the newest extract without it. dropped says that an older one has such a column.
	lacking, dropped := map[int]string{}, false
	for i, table := range tables {
		has := make([]bool, len(all.Header))
		_, positions := engine.MergeHeader(slices.Clone(all.Header), table.Header)
		for _, column := range positions {
			has[column], dropped = true, dropped || lacking[column] != ""
		}
		for column := range has {
			// An empty reply may have no header, and has no cell to be wrong about.
			if !has[column] && lacking[column] == "" && len(table.Header) > 0 {
				lacking[column] = chosen[i].Name
			}
		}
	}
	if !dropped {
		return all
	}
	var guarded *Node
	guarded = all.Apply(all.Header, func(rows engine.Rows) engine.Rows {
		var lacks string
		for _, column := range guarded.Used() {
			if lacking[column] != "" {
				lacks += fmt.Sprintf("\n  %s is not in %s", phrase.Quote(all.Header[column].Name), lacking[column])
			}
		}
		if lacks == "" {
			return rows
		}
		return engine.Rows{Header: rows.Header, Each: func(*engine.Run, engine.Visit) error {
			return fmt.Errorf("the extracts of %q do not have the same columns:%s\nif one was renamed, give it one name in that "+
				`stream's script and rerun it; to read them as empty, set missing_columns = "empty"`, chosen[0].Stream, lacks)
		}}
	}).Reading().RowByRow()
	return guarded
}
