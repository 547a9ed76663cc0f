package fetch

import (
	"context"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// Rerun adds a revision to the extract at an address, by default the newest even if it failed, and refreshes the
// computed streams that read it. It starts from the kept file, with today's scripts and settings and today's choice of
// extracts for that date. With asRecorded it takes all of these from the manifest, and must give the same bytes.
// A rerun that fails changes nothing.
func Rerun(ctx context.Context, p *project.Project, address string, asRecorded bool, o Options) ([]*Outcome, error) {
	a, err := project.ParseAddress(address)
	if err != nil {
		return nil, err
	}
	stream, err := p.Stream(a.Stream)
	if err != nil {
		return nil, err
	}
	return runOperation(ctx, p, o, func(op *operation) error {
		op.concern(retried, stream.Name)
		op.refreshed[stream.Name] = true
		return op.locked(stream.Name, true, func() error {
			old, err := p.Attempt(address)
			if err != nil {
				return err
			}
			if stream.Computed() && !asRecorded {
				return op.rerunRange(extracts.Range{Stream: stream.Name, First: old.Number, Last: old.Number})
			}
			b, err := op.begin(stream.Name, old.Number)
			if err != nil {
				return err
			}
			defer b.Close()
			return b.rerun(old, asRecorded)
		})
	})
}

// rerun makes an extract again from one of its revisions, and commits it.
func (b *build) rerun(old *extracts.Extract, asRecorded bool) (err error) {
	if err := b.op.checkSlotFree(old); err != nil {
		return err
	}
	b.Date, b.Scheduled, b.Received, b.Seen = old.Date, old.Scheduled, old.Received, old.Seen
	b.From = old.From
	b.Recipe.Tags, b.Recipe.ReadFlags = old.Recipe.Tags, old.Recipe.ReadFlags
	b.AllowEmpty = old.AllowEmpty
	if asRecorded {
		err = b.useRecorded(old)
	} else {
		err = b.useToday()
	}
	if err != nil {
		return err
	}
	b.snapshot.Following = b.op.graph.Following(b.Stream)
	if err := b.checkAsRecorded(b.runAgain(old)); err != nil {
		return err
	}
	return b.commit()
}

func (b *build) useRecorded(old *extracts.Extract) error {
	if old.Status != extracts.Completed {
		return errs.Usagef("%s failed, so there is no result to make again; rerun it without --as-recorded", old.Name)
	}
	b.Recipe, b.recorded, b.Window = old.Recipe, old, old.Window
	b.use(project.Recorded(old.Recipe.Scripts))
	b.snapshot.Replay(old.Inputs)
	return nil
}

func (b *build) runAgain(old *extracts.Extract) error {
	if from := old.Start(); from.Number > 0 {
		b.Inputs = old.Inputs // in format version 1, only these tell meta where the run starts
		return b.runFrom(from.Ref())
	}
	if old.Received.Kept == "" {
		return errs.Usagef("%s failed before it read anything; make a new extract with `weft fetch %s`", old.Name, old.Stream)
	}
	if old.Status == extracts.Failed {
		if err := b.guardFileColumns(); err != nil {
			return err
		}
	}
	kept, err := old.OpenReceived()
	if err != nil {
		return err
	}
	defer kept.Close()
	return b.runFile(kept)
}
