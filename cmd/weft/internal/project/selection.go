package project

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Range is the extracts of a stream from one number to another, as in ads@3..9.
type Range struct {
	Stream      string
	First, Last int
}

func (r Range) String() string {
	if r.First == r.Last {
		return extracts.Name(r.Stream, r.First)
	}
	return fmt.Sprintf("%s@%d..%d", r.Stream, r.First, r.Last)
}

// IsRange reports whether an argument is meant as a [Range].
func IsRange(text string) bool {
	_, numbers, _ := strings.Cut(text, "@")
	return strings.Contains(numbers, "..")
}

// ParseRange reads a range.
func ParseRange(text string) (Range, error) {
	stream, numbers, _ := strings.Cut(text, "@")
	first, last, _ := strings.Cut(numbers, "..")
	r := Range{Stream: stream}
	r.First, _ = strconv.Atoi(first)
	r.Last, _ = strconv.Atoi(last)
	if r.First < 1 || r.Last < r.First {
		return r, errs.Usagef("%s is not a range of extracts; write the first and the last number, as in %s@3..9",
			phrase.Quote(text), stream)
	}
	return r, nil
}

// OwnAll is [Project.Own] that also takes a range, of which at least one extract must exist.
func (p *Project) OwnAll(text string) (refs []extracts.Ref, err error) {
	if !IsRange(text) {
		ref, err := p.Own(text)
		return []extracts.Ref{ref}, err
	}
	r, err := ParseRange(text)
	if err == nil {
		_, err = p.Own(extracts.Name(r.Stream, r.First))
	}
	if err != nil {
		return nil, err
	}
	view, err := p.Library.Store.View(r.Stream)
	if err != nil {
		return nil, err
	}
	entries, err := view.Entries()
	for _, e := range slices.Backward(entries) {
		if r.First <= e.Number && e.Number <= r.Last {
			refs = append(refs, extracts.Ref{Stream: r.Stream, Number: e.Number})
		}
	}
	if err == nil && len(refs) == 0 {
		err = fmt.Errorf("%w: %s", extracts.ErrNotFound, r)
	}
	return refs, err
}

// IsPattern reports whether an argument stands for several streams, as acme_* does.
func IsPattern(text string) bool { return strings.ContainsAny(text, "*?[") }

// Select returns the project's own streams that have these names or match these patterns. Each must match one.
func (p *Project) Select(patterns []string) (names []string, err error) {
	for _, pattern := range patterns {
		matching := slices.DeleteFunc(p.Names(), func(name string) bool {
			matches, _ := path.Match(pattern, name)
			return !matches
		})
		if len(matching) == 0 && IsPattern(pattern) {
			return nil, errs.Usagef("no stream matches %s; `weft list` shows them", phrase.Quote(pattern))
		}
		if len(matching) == 0 {
			_, err := p.Stream(pattern)
			return nil, err
		}
		names = append(names, matching...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}
