// Package trace answers questions about a stored extract from its recorded scripts and inputs: which statements made
// a column, and which keys a join left unmatched. It changes nothing.
package trace

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// replay is the run that made an extract, ready to be bound or run again.
type replay struct {
	*extracts.Extract
	scripts  []*dsl.Script
	snapshot *extracts.Snapshot
	env      dsl.Env
	plan     *dsl.Plan // once it is bound
}

func newReplay(library *extracts.Library, x *extracts.Extract) (*replay, error) {
	zone, err := time.LoadLocation(x.Recipe.Timezone)
	if mount, mounted := strings.CutSuffix(mountOf(x), "/"); mounted && err == nil {
		library, err = library.Mounts[mount]()
	}
	if err != nil {
		return nil, err
	}
	snapshot := library.Snapshot(nil)
	snapshot.Replay(x.Inputs)
	return &replay{x, project.Recorded(x.Recipe.Scripts), snapshot, project.Env(&x.Manifest, zone, snapshot), nil}, nil
}

// mountOf returns what this project writes before the names in an extract's manifest: "MOUNT/", or nothing.
func mountOf(x *extracts.Extract) string { return strings.TrimSuffix(x.KnownAs(), x.Stream) }

// withInput calls use with the rows that the scripts started from.
func (r *replay) withInput(ctx context.Context, limits engine.Limits, use func(engine.Rows) error) error {
	if from := r.Start(); from.Number > 0 {
		history, err := r.snapshot.From(from.Ref())
		if err != nil {
			return err
		}
		return use(history.Rows(false))
	}
	file, err := r.OpenFile(ctx, r.Recipe.Read, limits)
	if errors.Is(err, format.ErrNoRecords) {
		return use(engine.Empty(engine.NewHeader(r.FileColumns...)))
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file.Stream())
}

// bind sets the plan. It opens the received file only if the manifest is too old to name its columns.
func (r *replay) bind(ctx context.Context) (err error) {
	// An input that is gone is an error here, not a stream that is still to be fetched.
	var gone error
	r.env.Waiting = func(err error) { gone = err }
	if r.FileColumns != nil {
		r.plan, err = dsl.Bind(r.scripts, engine.NewHeader(r.FileColumns...), r.env)
	} else {
		err = r.withInput(ctx, engine.Limits{}, func(rows engine.Rows) (err error) {
			r.plan, err = dsl.Bind(r.scripts, rows.Header, r.env)
			return err
		})
	}
	return errors.Join(err, gone)
}
