package groupby

import (
	"fmt"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// checkNotations makes sure that no group joins cells that look alike and mean different things, as 01/05/2026 does in
// an American and a British file.
func (g *Groups) checkNotations(rows *Rows, keys rowKeys) error {
	if len(rows.sources) < 2 {
		return nil
	}
	fromOtherFiles := engine.MakeDirty[int32](rows.Arena, rows.Len)[:0]
	for i, group := range rows.Groups {
		if group != absent && rows.first(i).Source != keys.marks[i].Source {
			fromOtherFiles = append(fromOtherFiles, int32(i))
		}
	}
	if len(fromOtherFiles) == 0 {
		return nil
	}
	columns := keys.columns.Take(fromOtherFiles)
	for k, column := range g.job.Keys {
		for i, text := range columns.Texts(k) {
			row := int(fromOtherFiles[i])
			here, there := rows.sources[keys.marks[row].Source], rows.sources[rows.first(row).Source]
			if fix := scalar.ReadsDifferently(text, here.Notation(k), there.Notation(k)); fix != "" {
				return rows.CellError(row, column, g.job.header[column].Name, fmt.Errorf(
					"the key %s means one thing here and another in %s, which has its own way of writing it; "+
						"rewrite the column with %s first", phrase.Quote(text), rows.FirstPlace(row), fix))
			}
		}
	}
	return nil
}
