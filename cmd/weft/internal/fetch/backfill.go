package fetch

import (
	"fmt"
	"time"
)

// fetchEachWindow makes one fetch, or for a backfill one for each step, oldest first. It stops at the first that fails.
func (f *fetcher) fetchEachWindow() error {
	whole, step := f.request.Window, f.request.Step
	if step == 0 {
		return f.fetch()
	}
	first, _ := time.Parse(time.DateOnly, whole.From) // the request has been checked
	for day := first; day.Format(time.DateOnly) <= whole.To; day = day.AddDate(0, 0, step) {
		window := &f.request.Window
		window.From, window.To = day.Format(time.DateOnly), min(day.AddDate(0, 0, step-1).Format(time.DateOnly), whole.To)
		if err := f.fetch(); err != nil {
			return fmt.Errorf("%w\nthe backfill has stopped; to go on, repeat it with --from %s", err, window.From)
		}
	}
	return nil
}
