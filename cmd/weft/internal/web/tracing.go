package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/trace"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
)

type columnTraceView struct {
	heading
	Names paged[string]
	Parts []trace.Part
}

// Describe is [trace.Describe] for the template.
func (*columnTraceView) Describe(s dsl.Statement) []string { return trace.Describe(s) }

func (s *site) columnTrace(r *http.Request, h heading) (*columnTraceView, error) {
	v := &columnTraceView{heading: h, Names: paginate(r, "page", "column", h.Header().Names(), pageSize)}
	if !r.URL.Query().Has("name") {
		return v, nil
	}
	var err error
	if v.Parts, err = trace.Column(r.Context(), s.Project, h.Extract, r.FormValue("name")); err != nil {
		return nil, errors.Join(errNoPage, err)
	}
	return v, nil
}

var countingLimits = trace.Limits{Limits: engine.Limits{Memory: 256 << 20}, Time: 30 * time.Second, KeyBytes: 256 << 20}

// counting lets one request count at a time, so that the limits hold for the whole server.
var counting = make(chan struct{}, 1)

type unmatchedView struct {
	heading
	Step *spec.Report
	Join spec.JoinReport
	// Read is what the run had read when it came to the join, beside its file.
	Read        paged[extracts.Used]
	Left, Right trace.Side
	// Problem says why there are no counts.
	Problem string
}

func (s *site) unmatchedKeys(r *http.Request, h heading) (*unmatchedView, error) {
	steps, err := project.Steps(&h.Manifest)
	if err != nil {
		return nil, err
	}
	step, _ := strconv.Atoi(r.FormValue("step"))
	join, _ := strconv.Atoi(r.FormValue("join"))
	if step < 1 || step > len(steps) || join < 1 || join > len(steps[step-1].Joins) {
		return nil, errNoPage
	}
	v := &unmatchedView{heading: h, Step: steps[step-1], Join: steps[step-1].Joins[join-1]}
	v.Read = paginate(r, "read", "extract", h.local(readBy(h.Inputs, steps[:step])), pageSize)
	select {
	case counting <- struct{}{}:
		defer func() { <-counting }()
	case <-r.Context().Done():
		return nil, context.Cause(r.Context())
	}
	if v.Left, v.Right, err = trace.Unmatched(r.Context(), s.Library, h.Extract, step-1, join-1, countingLimits); err != nil {
		v.Problem = "The keys cannot be counted: " + err.Error()
	}
	return v, nil
}

// readBy returns the extracts that some steps read, the last step's first, and then the one that they started from.
func readBy(inputs []extracts.Input, steps []*spec.Report) (read []extracts.Used) {
	for _, step := range slices.Backward(steps) {
		read = append(read, step.Extracts...)
	}
	for _, input := range inputs {
		if input.Role == extracts.FromRole {
			read = append(read, input.Extracts...)
		}
	}
	seen := map[extracts.Used]bool{}
	return slices.DeleteFunc(read, func(used extracts.Used) bool {
		used.Date = time.Time{} // equal dates may differ in how they hold their zone
		repeated := seen[used]
		seen[used] = true
		return repeated
	})
}
