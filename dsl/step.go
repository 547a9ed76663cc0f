package dsl

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/subtable"
)

// step is one statement of a plan, or with no binding the plan's input.
//
// A batch goes through all steps in one call chain, so a step's stream returns three kinds of error. Those from
// upstream have been through their own step's guard. Those from downstream come through the visit, and are marked
// on the way in. What is left is the step's own.
type step struct {
	*binding
	call   *spec.Call
	number int
	report *spec.Report
	// position is that of its report among those of the run, or -1.
	position int
	// from is the table that it reads, node is what the instruction made of that, and table is where that goes.
	from, node *plan.Node
	table      *subtable.Table
	// finished says that all its rows have been made.
	finished bool
}

// waits reports whether the step could not be bound yet, for lack of a table's columns.
func (s *step) waits() bool { return s.table != nil && s.node == nil }

// isShown reports whether the step is a statement that was written, and has a report.
func (s *step) isShown() bool { return s.report != nil && s.call.Spec != passSpec }

func (s *step) newReport() *spec.Report {
	place, instruction := s.call.At.Place(), s.call.Spec
	r := &spec.Report{Script: place.Script, Line: place.Line, Instruction: instruction.Name, NoRows: instruction.NoRows}
	if at := s.call.At.Outermost(); at != s.call.At {
		r.Call = fmt.Sprintf("%s at %s:%d", at.Text(), s.script.Name, at.Place().Line)
	}
	return r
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
	return out.Wrap(func(each engine.Each, run *engine.Run, visit engine.Visit) error {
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
	case s.binding == nil:
		return &foreign{error: err}
	}
	return runError(s.call.At, err)
}

// unmarked returns the script's result with the input's errors as they were.
func unmarked(out engine.Rows) engine.Rows {
	return out.Wrap(func(each engine.Each, run *engine.Run, visit engine.Visit) error { return unmark(each(run, visit)) })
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
	return s.Wrap(func(each engine.Each, run *engine.Run, visit engine.Visit) error {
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
