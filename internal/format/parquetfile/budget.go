package parquetfile

import (
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/internal/format/input"
)

// maxPageBytes leaves room for DuckDB, whose pages go up to 100 MB and may then take one more long cell.
const maxPageBytes = 256 << 20

var (
	errLongCell = refusal(fmt.Sprintf("a cell is over %d MiB, which is the limit; leave the column out", input.MaxRecordBytes>>20))
	errLongPage = refusal(fmt.Sprintf("a page is over %d MiB when unpacked, which is the limit; "+
		"write the file with smaller pages or row groups", maxPageBytes>>20))
)

// budget bounds the pages that a pass holds at once. A row needs a page of every column, and a page is unpacked whole.
type budget struct {
	limit int64
	used  atomic.Int64
}

// pageBudget allows what a file of some size can have good reason to need. A wide table that packs very well needs
// more, and gets the usual pages of each column as far as the run's memory goes.
func pageBudget(fileSize int64, columns int, memory int64) int64 {
	const least, growth, perColumn = 384 << 20, 16, 4 << 20
	return max(least+growth*fileSize, min(perColumn*int64(columns), memory))
}

// account is one reader's share of a budget: what it keeps, such as a dictionary, and its latest two pages.
type account struct {
	budget                 *budget
	kept, previous, latest int64
}

// charge adds to the size of the latest page.
func (a *account) charge(size int64) error {
	a.latest += size
	if a.budget.used.Add(size) > a.budget.limit {
		return refusal(fmt.Sprintf("its pages and those of the other columns take over %d MiB when unpacked; "+
			"keep fewer columns, or write the file with smaller row groups", a.budget.limit>>20))
	}
	return nil
}

// keep holds on to the latest page until the account is closed.
func (a *account) keep() { a.kept, a.latest = a.kept+a.latest, 0 }

// turnPage gives back the page before the latest, which is used up by the time that another is read.
func (a *account) turnPage() {
	a.budget.used.Add(-a.previous)
	a.previous, a.latest = a.latest, 0
}

func (a *account) close() {
	a.budget.used.Add(-a.kept - a.previous - a.latest)
	a.kept, a.previous, a.latest = 0, 0, 0
}
