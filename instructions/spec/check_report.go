package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Action is what a quality check does about a row that fails.
type Action string

// The actions.
const (
	FailAction  Action = "fail"
	WarnAction  Action = "warn"
	DropAction  Action = "drop"
	BreakAction Action = "break"
)

// CheckReport is the result of one quality check.
type CheckReport struct {
	// Check is the condition as written, or the columns that must be unique.
	Check   string `json:"check"`
	Message string `json:"message,omitempty"`
	Action  Action `json:"action"`
	// Rows were checked. Under fail and break, the first that failed is the last of them.
	Rows    int64         `json:"rows"`
	Failed  int64         `json:"failed"`
	Dropped int64         `json:"dropped,omitempty"`
	Samples []CheckSample `json:"samples,omitempty"`
}

// CheckSample is a row that failed a check.
type CheckSample struct {
	// Place is the file and line, if the row has one.
	Place string `json:"place,omitempty"`
	// Values shows the cells that the check read.
	Values string `json:"values,omitempty"`
}

// Failure describes the first row that failed.
func (r CheckReport) Failure() string {
	return joinFilled(": ", r.Message, joinFilled(", but ", "expected "+r.Check, r.Samples[0].Values))
}

// Lines returns the report as text.
func (r CheckReport) Lines() []string {
	if r.Failed == 0 {
		return []string{"passed: " + r.Check}
	}
	outcome := fmt.Sprintf("failed in %s of %s rows", humanize.Comma(r.Failed), humanize.Comma(r.Rows))
	if r.Action == WarnAction {
		outcome = "warning: " + outcome
	}
	if r.Dropped > 0 {
		outcome += fmt.Sprintf(", %s dropped", humanize.Comma(r.Dropped))
	}
	lines := []string{joinFilled(": ", outcome, r.Message, "expected "+r.Check)}
	for _, sample := range r.Samples {
		lines = append(lines, "  "+joinFilled(": ", sample.Place, sample.Values))
	}
	return lines
}

func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
