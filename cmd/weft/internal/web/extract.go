package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
)

// A step may read a whole history, which the lineage lists in pages.
const maxExtractsOfStep = 5

// heading is what the views of an extract share.
type heading struct {
	*extracts.Extract
	// Tab is the one that the view comes under, as in its path.
	Tab string
	// Of is the stream as this project calls it, which differs in a mounted one.
	Of string
	// Address leads to this revision, and Revisions to each, if there are several.
	Address   string
	Revisions []string
}

func (s *site) heading(r *http.Request) (heading, error) {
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
	h := heading{Extract: x, Of: a.Stream, Address: address(x.Name, x.Revision)}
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

// IsReplaced reports whether the extract has a later revision.
func (h heading) IsReplaced() bool { return h.Revision < len(h.Revisions) }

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
	// Items are what `weft status` lists for this extract, if this is its newest revision.
	Items []status.Item
}

type stepView struct {
	*spec.Report
	// Source is the position of the step's script in the recipe.
	Source     int
	Read       []extracts.Used
	MoreToRead int
}

func (s *site) run(r *http.Request, h heading) (*runView, error) {
	steps, err := project.Steps(&h.Manifest)
	v := &runView{heading: h}
	if h.Status == extracts.Completed && !h.IsReplaced() {
		own, _ := s.summaries(r.Context(), []string{h.Of}) // the stream's page has the error
		for _, item := range own[0].Items {
			if slices.Contains(item.Extracts, h.Number) {
				item.Extracts = []int{h.Number}
				v.Items = append(v.Items, item)
			}
		}
	}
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
	WentInto  paged[extracts.Reader]
	// Mounted extracts do not know their readers.
	Mounted bool
	// Unlisted and Unsearched say why one of the two lists may lack something.
	Unlisted, Unsearched error
}

func (s *site) lineage(r *http.Request, h heading) (*lineageView, error) {
	v := &lineageView{heading: h, Mounted: h.Of != h.Stream}
	var inputs []extracts.Used
	for _, input := range h.Inputs {
		used, err := h.Sources(input)
		if used = h.local(used); input.Span != nil && input.Span.Count > 1 {
			used[0].Why = "the newest of " + count(input.Span.Count, "extract") + " that were read as one table"
		}
		inputs, v.Unlisted = append(inputs, used...), errors.Join(v.Unlisted, err)
	}
	v.BuiltFrom = paginate(r, "from", "extract", inputs, pageSize)
	var readers []extracts.Reader
	if !v.Mounted {
		readers, v.Unsearched = h.Readers()
	}
	v.WentInto = paginate(r, "into", "revision", readers, pageSize)
	return v, nil
}
