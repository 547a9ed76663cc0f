package fetch

import (
	"context"
	"fmt"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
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
	return runCycle(ctx, p, o, func(c *cycle) error {
		return c.locked(stream, func(writer *extracts.Writer) error {
			old, err := p.Attempt(address)
			if err != nil {
				return err
			}
			if err := c.rerun(stream, writer, old, asRecorded); err != nil {
				return err
			}
			c.follow(stream, ifStaleOrFailed)
			return nil
		})
	})
}

func (c *cycle) rerun(stream *config.Stream, writer *extracts.Writer, old *extracts.Extract, asRecorded bool) error {
	if err := c.checkSlotFree(old); err != nil {
		return err
	}
	m, err := c.begin(stream, writer, old.Number)
	if err != nil {
		return err
	}
	defer m.Close()
	m.Date, m.Scheduled, m.Received, m.Seen = old.Date, old.Scheduled, old.Received, old.Seen
	m.Recipe.Tags, m.Recipe.ReadFlags = old.Recipe.Tags, old.Recipe.ReadFlags
	if asRecorded {
		err = m.useRecorded(old)
	} else {
		err = m.useToday()
	}
	if err != nil {
		return err
	}
	if err := m.runAgain(old); err != nil {
		return err
	}
	if asRecorded && m.Data != old.Data {
		return fmt.Errorf("%s did not come out as recorded (checksum %s instead of %s), so nothing was stored; "+
			"use the release of weft that made it, or rerun without --as-recorded", old.Name, m.Data.XXH128, old.Data.XXH128)
	}
	return m.conclude(nil)
}

func (m *making) useRecorded(old *extracts.Extract) error {
	if old.Status != extracts.Completed {
		return errs.Usagef("%s failed, so there is no result to make again; rerun it without --as-recorded", old.Name)
	}
	m.Recipe = old.Recipe
	var scripts []*dsl.Script
	for _, script := range old.Recipe.Scripts {
		scripts = append(scripts, dsl.Parse(script.Name, script.Source))
	}
	m.use(scripts)
	m.snapshot.Replay(old.Inputs)
	return nil
}

func (m *making) runAgain(old *extracts.Extract) error {
	if from, computed := project.StartOf(&old.Manifest); computed {
		if err := m.guardColumns(); err != nil {
			return err
		}
		return m.runFrom(from)
	}
	if old.Received.Kept == "" {
		return errs.Usagef("%s failed before it read anything; make a new extract with `weft fetch %s`", old.Name, old.Stream)
	}
	if old.Status == extracts.Failed {
		if err := m.guardFileColumns(); err != nil {
			return err
		}
	}
	kept, err := old.OpenReceived()
	if err != nil {
		return err
	}
	defer kept.Close()
	return m.runFile(kept)
}
