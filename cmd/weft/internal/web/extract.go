package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
)

// A step may read a whole history, which the lineage lists in pages.
const maxExtractsOfStep = 5

// heading is what the three views of an extract share.
type heading struct {
	*extracts.Extract
	// Tab is the view, as in its path.
	Tab string
	// Of is the stream as this project calls it, which differs in a mounted one.
	Of string
	// Address leads to this revision, and Revisions to each, if there are several.
	Address   string
	Revisions []string
}

func (s *site) heading(r *http.Request, tab string) (heading, error) {
	asked := r.PathValue("address")
	a, err := project.ParseAddress(asked)
	if err != nil {
		return heading{}, errors.Join(errNoPage, err)
	}
	if m := s.summary(a.Stream, nil); m.Err == nil && m.Attempt == nil {
		return heading{}, errNoPage
	}
	x, err := s.Attempt(asked)
	if err != nil {
		return heading{}, err
	}
	h := heading{Extract: x, Tab: tab, Of: a.Stream, Address: address(x.Name, x.Revision)}
	newest := x
	if a.Revision > 0 {
		if newest, err = s.Attempt(x.Name); err != nil {
			return heading{}, err
		}
	}
	if newest.Revision > 1 {
		for earlier := range newest.Revision {
			h.Revisions = append(h.Revisions, address(x.Name, earlier+1))
		}
	}
	return h, nil
}

// local returns inputs by the names that they have in this project. A mounted extract knows them by its own.
func (h heading) local(inputs []extracts.Used) []extracts.Used {
	renamed := slices.Clone(inputs)
	for i := range renamed {
		renamed[i].Name = strings.TrimSuffix(h.Of, h.Stream) + renamed[i].Name
	}
	return renamed
}

type runView struct {
	heading
	Reports []stepView
}

type stepView struct {
	*spec.Report
	// Source is the position of the step's script in the recipe.
	Source     int
	Read       []extracts.Used
	MoreToRead int
}

func (s *site) run(r *http.Request) (*runView, error) {
	h, err := s.heading(r, "extracts")
	if err != nil {
		return nil, err
	}
	steps, err := project.Steps(&h.Manifest)
	v := &runView{heading: h}
	for _, step := range steps {
		source := slices.IndexFunc(h.Recipe.Scripts, func(script extracts.Script) bool { return script.Name == step.Script })
		shown := min(len(step.Extracts), maxExtractsOfStep)
		v.Reports = append(v.Reports, stepView{step, source, h.local(step.Extracts[:shown]), len(step.Extracts) - shown})
	}
	return v, err
}

type lineageView struct {
	heading
	BuiltFrom paged[extracts.Used]
	WentInto  paged[extracts.Ref]
	// Mounted extracts do not know their readers.
	Mounted bool
}

func (s *site) lineage(r *http.Request) (*lineageView, error) {
	h, err := s.heading(r, "lineage")
	if err != nil {
		return nil, err
	}
	var inputs []extracts.Used
	for _, input := range h.Inputs {
		inputs = append(inputs, h.local(input.Extracts)...)
	}
	v := &lineageView{heading: h, BuiltFrom: paginate(r, "from", "extract", inputs, pageSize), Mounted: h.Of != h.Stream}
	if v.Mounted {
		return v, nil
	}
	dependants, err := s.Library.Store.Dependants(extracts.Ref{Stream: h.Of, Number: h.Number})
	v.WentInto = paginate(r, "into", "extract", dependants, pageSize)
	return v, err
}
