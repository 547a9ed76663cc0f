package join_test

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

// streams is a catalog with one extract per stream.
type streams map[string]engine.Rows

func (s streams) Choose(name string, _ extracts.Choice) ([]extracts.Chosen, error) {
	return []extracts.Chosen{{Used: extracts.Used{Stream: name, Name: name}, Rows: handle.Of(s[name])}}, nil
}

func (streams) Earlier() ([]extracts.Chosen, error) { return nil, nil }

type outcome struct {
	header []string
	rows   [][]string
	report spec.JoinReport
}

// text has the lines of the result, set apart by spaces.
func (o outcome) text() string {
	lines := []string{strings.Join(o.header, ",")}
	for _, row := range o.rows {
		lines = append(lines, strings.Join(row, ","))
	}
	return strings.Join(lines, " ")
}

func execute(limits engine.Limits, script string, left engine.Rows, rights streams) (outcome, error) {
	return executeAsking(nil, limits, script, left, rights)
}

func executeAsking(keys *spec.UnmatchedKeys, limits engine.Limits, script string, left engine.Rows, rights streams) (o outcome, err error) {
	run := engine.NewRun(context.Background(), limits)
	defer run.Close()
	env := dsl.Env{Catalog: rights, Zone: time.FixedZone("", 3600), Unmatched: keys}
	result, err := dsl.Parse("test.weft", script).Run((*table.Run)(run), handle.Of(left), env, func(s table.Stream) (err error) {
		o.header = s.Header.Names()
		o.rows, err = engine.Collect(run, handle.Rows(s))
		return err
	})
	for _, step := range result.Steps {
		if len(step.Joins) > 0 {
			o.report = step.Joins[0]
		}
	}
	return o, err
}

// inBlocks returns rows as the store does: in blocks that have key ranges.
func inBlocks(header engine.Header, rows [][]string, perBlock int) engine.Rows {
	s, blocks := engine.FromRows("r", header, rows), slices.Collect(slices.Chunk(rows, perBlock))
	s.Blocks = &engine.Blocks{
		Count: len(blocks),
		Rows:  int64(len(rows)),
		Ranges: func(column int) (ranges []engine.KeyRange, _ error) {
			for _, block := range blocks {
				ranges = append(ranges, engine.RowsBatch(new(engine.Arena), len(header), block).KeyRanges()[column])
			}
			return ranges, nil
		},
		Only: func(wanted []int) engine.Rows {
			var rows [][]string
			for _, i := range wanted {
				rows = append(rows, blocks[i]...)
			}
			return engine.FromRows("r", header, rows)
		},
	}
	return s
}
