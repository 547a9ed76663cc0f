package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Address is what a user writes for an extract: STREAM, STREAM@latest, STREAM@N, or STREAM@N.R for a revision.
type Address struct {
	// Ref has the number 0 for the latest.
	extracts.Ref
	// Revision is 0 for the newest.
	Revision int
}

// ParseAddress reads an address.
func ParseAddress(text string) (Address, error) {
	stream, version, hasVersion := strings.Cut(text, "@")
	a := Address{Ref: extracts.Ref{Stream: stream}}
	if !hasVersion || version == "latest" {
		return a, nil
	}
	number, revision, hasRevision := strings.Cut(version, ".")
	a.Number, _ = strconv.Atoi(number)
	a.Revision, _ = strconv.Atoi(revision)
	if a.Number < 1 || hasRevision && a.Revision < 1 {
		return a, errs.Usagef("%s does not name an extract; write STREAM@N with a number from 1, or STREAM@latest",
			phrase.Quote(text))
	}
	return a, nil
}

// Extract opens the extract at an address, also in a mounted project. The latest is the newest completed one.
func (p *Project) Extract(address string) (*extracts.Extract, error) {
	return p.extract(address, (*extracts.View).Latest)
}

// History opens what an address gives a reader: for STREAM all that the stream holds, and for STREAM@N that extract.
func (p *Project) History(address string) (*extracts.History, error) {
	x, err := p.Extract(address)
	if err != nil {
		return nil, err
	}
	if strings.Contains(address, "@") {
		return x.Alone()
	}
	view, err := p.Library.View(address)
	if err != nil {
		return nil, err
	}
	return view.History(x.Number)
}

// Attempt is [Project.Extract], except that the latest may be a failed one.
func (p *Project) Attempt(address string) (*extracts.Extract, error) {
	return p.extract(address, (*extracts.View).LatestAttempt)
}

func (p *Project) extract(address string, latest func(*extracts.View) (*extracts.Entry, error)) (*extracts.Extract, error) {
	a, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	view, err := p.Library.View(a.Stream)
	if err != nil {
		return nil, err
	}
	if a.Number > 0 {
		return view.Extract(a.Number, a.Revision)
	}
	x, err := view.Open(latest(view))
	if x == nil && err == nil {
		err = fmt.Errorf("stream %q has no completed extract yet; run `weft fetch %[1]s`", a.Stream)
	}
	return x, err
}

// Own returns the extract at an address if it is the project's own, and so may be changed.
func (p *Project) Own(address string) (extracts.Ref, error) {
	a, err := ParseAddress(address)
	// A stream that has left weft.toml still has extracts, which hold up the deletion of what they were built from.
	if stored, _ := p.Library.Store.Streams(); err == nil && !slices.Contains(stored, a.Stream) {
		_, err = p.Stream(a.Stream)
	}
	switch {
	case err != nil:
		return a.Ref, err
	case !strings.Contains(address, "@") || a.Revision != 0:
		return a.Ref, errs.Usagef("name a whole extract, as in %s@1; `weft list %[1]s` shows them", a.Stream)
	case a.Number == 0:
		latest, err := p.Extract(address)
		if err != nil {
			return a.Ref, err
		}
		a.Number = latest.Number
	}
	return a.Ref, nil
}

// Slot returns the completed extract of a stream's slot, or nil.
func (p *Project) Slot(stream string, slot time.Time) (*extracts.Entry, error) {
	view, err := p.Library.View(stream)
	if err != nil {
		return nil, err
	}
	return view.Slot(slot)
}

// IsRange reports whether an argument is meant as a range of extracts, such as ads@3..9.
func IsRange(text string) bool {
	_, numbers, _ := strings.Cut(text, "@")
	return strings.Contains(numbers, "..")
}

// ParseRange reads a range.
func ParseRange(text string) (extracts.Range, error) {
	stream, numbers, _ := strings.Cut(text, "@")
	first, last, _ := strings.Cut(numbers, "..")
	r := extracts.Range{Stream: stream}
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
		if ref := (extracts.Ref{Stream: r.Stream, Number: e.Number}); r.Has(ref) {
			refs = append(refs, ref)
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
		matching := slices.DeleteFunc(p.Names(), func(name string) bool { return !extracts.Matches(pattern, name) })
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
