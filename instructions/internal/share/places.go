package share

import (
	"sync"

	"github.com/weft/weft/internal/engine"
)

// Places returns the most decimal places that each of some columns has, which is how many its shares get. It takes a
// pass over the rows.
func Places(run *engine.Run, rows engine.Rows, columns []int) ([]int, error) {
	places := make([]int, len(columns))
	for i, column := range columns {
		places[i] = rows.Header[column].Places
	}
	var mu sync.Mutex
	return places, rows.Each(run, func(b *engine.Batch) error {
		for i, column := range columns {
			most := 0
			for row, text := range b.Texts(column) {
				// A cell that is no number is an error only if it has to be split.
				amount, _ := b.Columns[column].Number(row, text)
				most = max(most, amount.Scale())
			}
			mu.Lock()
			places[i] = max(places[i], most)
			mu.Unlock()
		}
		return nil
	})
}
