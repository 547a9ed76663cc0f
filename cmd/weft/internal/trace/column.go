package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// maxParts ends the trace of a column that draws on very many others, or on a long line of earlier extracts.
const maxParts = 200

// Part is how the scripts of one extract made one of its columns.
type Part struct {
	// Extract is the address of the exact revision.
	Extract    string          `json:"extract"`
	Column     string          `json:"column"`
	Statements []dsl.Statement `json:"statements,omitempty"`
	Sources    []Source        `json:"sources,omitempty"`
	// Note says what the trace lacks, if anything.
	Note string `json:"note,omitempty"`
}

// Source is a column of a received file, or of another extract, which then has a [Part] of its own.
type Source struct {
	Column  string `json:"column"`
	File    string `json:"file,omitempty"`
	Extract string `json:"extract,omitempty"`
	// Older counts the other extracts of that stream that were read with it. They are not followed.
	Older int `json:"older,omitempty"`
	// Uncertain says that a pivot or sql hides whether the column really comes from here.
	Uncertain bool `json:"uncertain,omitempty"`

	stream string
}

// Remark returns what must be said after the source's name, if anything.
func (s Source) Remark() (remark string) {
	if s.File != "" {
		remark = ", the received file"
	}
	if s.Older > 0 {
		remark = fmt.Sprintf(" and %s, whose scripts may differ", phrase.Count(s.Older, "older extract"))
	}
	if s.Uncertain {
		remark += " (perhaps)"
	}
	return remark
}

// Describe says in words what a statement has to do with the column.
func Describe(s dsl.Statement) (lines []string) {
	for _, made := range s.Makes {
		lines = append(lines, "makes "+made.String())
	}
	if s.Uncertain {
		lines = append(lines, "may make or change it: from a pivot or sql on, only a run can tell the columns")
	}
	if len(s.MayUse) > 0 {
		lines = append(lines, "may use "+strings.Join(s.MayUse, ", "))
	}
	return lines
}

// Column traces a column of an extract back to the received files, and reads no rows. The first part is its own.
func Column(ctx context.Context, p *project.Project, x *extracts.Extract, name string) ([]Part, error) {
	if x.Status != extracts.Completed {
		return nil, errs.Usagef("%s failed, so it has no columns", x.Name)
	}
	position, err := x.Header().Find(name)
	if err != nil {
		return nil, errs.Usagef("%s: %w", x.Name, err)
	}
	t := &tracer{project: p, bound: map[string]*replay{}}
	parts := []Part{{Extract: address(x.Name, x.Revision), Column: x.Columns[position].Name}}
	for i := 0; i < len(parts) && ctx.Err() == nil; i++ {
		if i >= maxParts {
			parts[i].Note = fmt.Sprintf("Not followed: a trace ends after %d columns; ask for this one itself", maxParts)
			continue
		}
		if err := t.fill(ctx, &parts[i]); err != nil {
			parts[i].Note = "It cannot be followed: " + err.Error()
		}
		for _, s := range parts[i].Sources {
			if s.Extract != "" && !slices.ContainsFunc(parts, func(p Part) bool { return p.Extract == s.Extract && p.Column == s.Column }) {
				parts = append(parts, Part{Extract: s.Extract, Column: s.Column})
			}
		}
	}
	return parts, ctx.Err()
}

func address(name string, revision int) string { return fmt.Sprintf("%s.%d", name, revision) }

type tracer struct {
	project *project.Project
	bound   map[string]*replay // by address
}

func (t *tracer) bind(ctx context.Context, at string) (*replay, error) {
	if t.bound[at] != nil {
		return t.bound[at], nil
	}
	x, err := t.project.Extract(at)
	if err != nil {
		return nil, err
	}
	r, err := newReplay(t.project.Library, x)
	if err != nil {
		return nil, err
	}
	if err := r.bind(ctx); err != nil {
		return nil, err
	}
	t.bound[at] = r
	return r, nil
}

func (t *tracer) fill(ctx context.Context, part *Part) error {
	r, err := t.bind(ctx, part.Extract)
	if err != nil {
		return err
	}
	if _, err := r.Header().Find(part.Column); err != nil {
		return fmt.Errorf("only older extracts than %s have this column", r.Name)
	}
	found, err := r.plan.Trace(part.Column)
	if err != nil {
		return err
	}
	part.Statements = found.Statements
	uncertain := slices.ContainsFunc(found.Statements, func(s dsl.Statement) bool { return s.Uncertain })
	if uncertain {
		part.Note = "This may not be all: after a pivot or sql, a column is followed only by its name, and not into subtables."
	}
	unbound, err := t.unboundSources(r.Extract, part)
	for _, from := range append(found.Sources, unbound...) {
		source := r.source(from)
		source.Uncertain = uncertain
		// Extracts of one stream come newest first.
		same := slices.IndexFunc(part.Sources, func(s Source) bool { return s.stream == source.stream && s.Column == source.Column })
		if same < 0 {
			part.Sources = append(part.Sources, source)
		} else if part.Sources[same].Extract != source.Extract {
			part.Sources[same].Older++
		}
	}
	return err
}

// unboundSources returns the columns of the same name in the extracts that uncertain statements read in the real run.
func (t *tracer) unboundSources(x *extracts.Extract, part *Part) (sources []dsl.Source, err error) {
	steps, err := project.Steps(&x.Manifest)
	for _, s := range part.Statements {
		if !s.Uncertain || s.Step >= len(steps) {
			continue
		}
		for _, used := range steps[s.Step].Extracts {
			read, err := t.project.Extract(address(mountOf(x)+used.Name, used.Revision))
			if err != nil {
				return sources, err
			}
			if read.Header().Exact(part.Column) >= 0 {
				sources = append(sources, dsl.Source{Extract: used, Column: part.Column})
			}
		}
	}
	return sources, err
}

func (r *replay) source(from dsl.Source) Source {
	used := from.Extract
	i := slices.IndexFunc(r.Inputs, func(in extracts.Input) bool {
		if used.Name == "" {
			return in.Role == extracts.FromRole
		}
		return in.Span != nil && in.Extracts[0].Name == used.Name && in.Extracts[0].Why == used.Why
	})
	older := 0
	if i >= 0 {
		if used = r.Inputs[i].Extracts[0]; r.Inputs[i].Span != nil {
			older = r.Inputs[i].Span.Count - 1
		}
	}
	if used.Name == "" {
		return Source{Column: from.Column, File: r.Received.Name}
	}
	return Source{Column: from.Column, Extract: address(mountOf(r.Extract)+used.Name, used.Revision), Older: older, stream: used.Stream}
}
