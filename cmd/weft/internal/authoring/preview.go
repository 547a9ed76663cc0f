package authoring

import (
	"cmp"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

// Step is one step of a preview: its report, and the first rows of its result.
type Step struct {
	*spec.Report
	Columns engine.Header `json:"columns"`
	Rows    [][]string    `json:"rows"`
}

// Preview runs a script over all of its input, so that the counts and reports are the true ones, and keeps the first
// rows after each step. If the run stops, it returns the steps as far as they got, with the error.
func Preview(run *engine.Run, script *dsl.Script, in engine.Rows, env dsl.Env, rows int) ([]*Step, error) {
	observed := map[*spec.Report]*Step{}
	env.Observe = func(report *spec.Report, header engine.Header) table.Visit {
		step := &Step{Report: report, Columns: header, Rows: [][]string{}}
		observed[report] = step
		return table.InOrder(func(b *table.Batch) error {
			if wanted := min(rows-len(step.Rows), b.Len); wanted > 0 {
				step.Rows = append(step.Rows, handle.Cells(*b).Slice(0, wanted).Rows()...)
			}
			return nil
		})
	}
	result, err := script.Run((*table.Run)(run), handle.Of(in), env, func(out table.Stream) error {
		return handle.Rows(out).Each(run, func(*engine.Batch) error { return nil })
	})
	steps := make([]*Step, len(result.Steps))
	for i, report := range result.Steps {
		steps[i] = cmp.Or(observed[report], &Step{Report: report})
	}
	return steps, err
}
