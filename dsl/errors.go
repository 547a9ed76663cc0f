package dsl

import "github.com/weft/weft/internal/diagnostic"

// Place is a spot in a script: its Script, its Line and Column, which count from 1, and the line's Text.
type Place = diagnostic.Place

// Error is one error in a script: a [Place] and a Message.
type Error = diagnostic.Diagnostic

// Errors is the errors in a script, in the order of their places. Of more than 100, the first are kept.
type Errors = diagnostic.List

// RunError is an error that a statement met while it ran, most often about a cell that it could not read.
type RunError struct {
	Place
	Err error
}

func (e *RunError) Error() string { return diagnostic.Show(e.Place, e.Err.Error()) }

func (e *RunError) Unwrap() error { return e.Err }

func runError(at diagnostic.Span, err error) error { return &RunError{at.Place(), err} }
