package extracts

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// PatternRole is that of an [Input] whose Stream is a pattern, such as *_google. It has no extracts: each stream that
// was read is an input of its own.
const PatternRole Role = "pattern"

// IsPattern reports whether a name stands for all the streams that it matches, with * for any text and ? for one
// character. Neither matches the / after a mount.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?") }

// Matches reports whether a pattern stands for a stream.
func Matches(pattern, stream string) bool {
	matches, _ := path.Match(pattern, stream)
	return matches && stream != ""
}

func matching(pattern string, names []string, except string) []string {
	return slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		return !Matches(pattern, name) || name == except
	}))
}

// Expand returns the names with each pattern replaced by the streams that it matches, other than the reader itself.
func (l *Library) Expand(names []string, reader string) (streams []string) {
	for _, name := range names {
		if IsPattern(name) {
			streams = append(streams, matching(name, l.Names(), reader)...)
		} else {
			streams = append(streams, name)
		}
	}
	return streams
}

// Match returns the streams of a catalog that a pattern matches, sorted, other than the reader itself. A catalog tells
// its streams in the [*UnknownStreamError] that it has for the pattern.
func Match(catalog Catalog, pattern string, c Choice, reader string) ([]string, error) {
	if s, ok := catalog.(*Snapshot); ok {
		return s.match(pattern, c)
	}
	_, err := catalog.Choose(pattern, c)
	if unknown, ok := errors.AsType[*UnknownStreamError](err); ok {
		return matching(pattern, unknown.Known, reader), nil
	}
	return nil, err
}

// match records which streams had an extract to read, so that a later one is seen as a change, and a replay leaves it out.
func (s *Snapshot) match(pattern string, c Choice) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := Input{Role: PatternRole, Stream: pattern, Choice: c}
	names := matching(pattern, s.library.Names(), s.Stream)
	if i := slices.IndexFunc(s.recorded, in.sameQuestion); i >= 0 {
		in, names = s.recorded[i], s.recorded[i].Matched
	} else {
		in.Matched = s.readable(names, func(view *View) ([]Used, error) { return s.choose(view, c) })
	}
	if !slices.ContainsFunc(s.inputs, in.sameQuestion) {
		s.inputs, s.answers = append(s.inputs, in), append(s.answers, answer{})
	}
	return names, nil
}

// readable leaves out the streams that have no extract to choose. Other errors show when the stream is read.
func (s *Snapshot) readable(names []string, choose func(*View) ([]Used, error)) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		view, err := s.View(name)
		if err == nil {
			_, err = choose(view)
		}
		_, none := errors.AsType[*NoExtractError](err)
		return none
	})
}

// matchesChanged is [Snapshot.Changed] for a pattern.
func (s *Snapshot) matchesChanged(in Input) string {
	now := s.readable(matching(in.Stream, s.library.Names(), s.Stream), func(view *View) ([]Used, error) {
		chosen, err := s.choose(view, in.Choice)
		if err != nil || slices.Contains(in.Matched, view.knownAs) {
			return chosen, err
		}
		// A stream that began later, such as a new client's, is no change to the results of earlier days.
		at, err := s.horizon(view)
		if err == nil && !slices.ContainsFunc(chosen, func(u Used) bool { return !u.Date.After(at) }) {
			err = &NoExtractError{}
		}
		return chosen, err
	})
	for _, name := range slices.Concat(now, in.Matched) {
		if !slices.Contains(in.Matched, name) {
			return fmt.Sprintf("it would now also read %q", name)
		} else if !slices.Contains(now, name) {
			return fmt.Sprintf("it would no longer read %q", name)
		}
	}
	return ""
}
