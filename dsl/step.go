package dsl

import (
	"errors"
	"sync/atomic"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
)

// step finds out which errors are those of one statement, or of the script's input.
//
// A batch goes through all steps in one call chain, so a step's stream returns three kinds of error. Those from
// upstream have been through their own step's guard. Those from downstream come through the visit, and are marked
// on the way in. What is left is the step's own.
type step struct {
	script *Script // nil for the input
	at     spec.Position
	report *spec.Report
	// finished says that all its rows have been made.
	finished bool
}

// foreign marks an error that steps only pass on.
type foreign struct {
	error
	// step is the one that got it from downstream, or nil if it is the input's.
	step *step
}

func (f *foreign) Unwrap() error { return f.error }

// guard returns the step's result with its own errors placed in the script.
func (s *step) guard(out engine.Rows) engine.Rows {
	return wrap(out, func(each eachFunc, run *engine.Run, visit engine.Visit) error {
		err := each(run, func(b *engine.Batch) error {
			if err := visit(b); err != nil {
				return &foreign{err, s}
			}
			return nil
		})
		s.finished = s.finished || err == nil
		return s.blame(run, err)
	})
}

func (s *step) blame(run *engine.Run, err error) error {
	if marked, ok := errors.AsType[*foreign](err); ok {
		if marked.step == s {
			return marked.error
		}
		return err
	}
	switch _, placed := errors.AsType[*RunError](err); {
	case err == nil, placed, run.Context().Err() != nil:
		return err
	case s.script == nil:
		return &foreign{error: err}
	}
	return s.script.runError(s.at, err)
}

// unmarked returns the script's result with the input's errors as they were.
func unmarked(out engine.Rows) engine.Rows {
	return wrap(out, func(each eachFunc, run *engine.Run, visit engine.Visit) error { return unmark(each(run, visit)) })
}

func unmark(err error) error {
	if marked, ok := errors.AsType[*foreign](err); ok && marked.step == nil {
		return marked.error
	}
	return err
}

// counted returns a stream that counts its rows into total, and shows them to observe unless that is nil. Of several
// passes, the first is observed and the longest is counted.
func counted(s engine.Rows, total *int64, observe engine.Visit) engine.Rows {
	if observe != nil {
		s.Wanted = nil // an observer looks at every column
	}
	return wrap(s, func(each eachFunc, run *engine.Run, visit engine.Visit) error {
		var rows atomic.Int64
		defer func() { *total, observe = max(*total, rows.Load()), nil }()
		return each(run, func(b *engine.Batch) error {
			rows.Add(int64(b.Len))
			if observe != nil {
				if err := observe(b); err != nil {
					return err
				}
			}
			return visit(b)
		})
	})
}

type eachFunc = func(*engine.Run, engine.Visit) error

// wrap puts around between a stream and its readers, and keeps all that the stream says about itself.
func wrap(s engine.Rows, around func(eachFunc, *engine.Run, engine.Visit) error) engine.Rows {
	if each := s.Each; each != nil {
		s.Each = func(run *engine.Run, visit engine.Visit) error { return around(each, run, visit) }
	}
	if s.Blocks != nil {
		blocks, only := *s.Blocks, s.Blocks.Only
		blocks.Only = func(which []int) engine.Rows { return wrap(only(which), around) }
		s.Blocks = &blocks
	}
	return s
}
