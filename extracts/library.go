package extracts

import (
	"slices"
	"strings"
)

const mountSeparator = "/"

// Library is all that a project can read: the streams of its own store, and those of the projects that it mounts.
type Library struct {
	Store    *Store
	Streams  []string
	Settings map[string]StreamSettings
	// Mounts opens each mounted project, whose streams are called MOUNT/STREAM.
	Mounts map[string]func() (*Library, error)
	// Hint says how to declare a stream.
	Hint string
}

// StreamSettings are those that matter to a stream's readers.
type StreamSettings struct {
	// From is the stream that a computed one starts from.
	From string
	// Undated makes its latest extract hold for every date. EmptyIfMissing lets stacked extracts differ in their columns.
	Undated, EmptyIfMissing bool
}

// Names returns the names of all streams, leaving out those of a mount that cannot be opened.
func (l *Library) Names() []string {
	names := slices.Clone(l.Streams)
	for mount, open := range l.Mounts {
		if mounted, err := open(); err == nil {
			for _, stream := range mounted.Streams {
				names = append(names, mount+mountSeparator+stream)
			}
		}
	}
	slices.Sort(names)
	return names
}

// View returns a stream as it is now.
func (l *Library) View(name string) (*View, error) {
	owner, stream, err := l.locate(name)
	if err != nil {
		return nil, err
	}
	view, err := owner.Store.View(stream)
	if err != nil {
		return nil, err
	}
	view.knownAs, view.settings = name, owner.Settings[stream]
	if view.cumulative = owner.isFromHistory(stream); view.cumulative {
		view.rule = nil
	}
	return view, view.checkEnd()
}

// locate returns the library that has a stream, and the stream's name there.
func (l *Library) locate(name string) (owner *Library, stream string, err error) {
	owner, stream = l, name
	if mount, rest, ok := strings.Cut(name, mountSeparator); ok && l.Mounts[mount] != nil {
		if owner, err = l.Mounts[mount](); err != nil {
			return nil, "", err
		}
		stream = rest
	}
	if !slices.Contains(owner.Streams, stream) {
		return nil, "", l.Unknown(name)
	}
	return owner, stream, nil
}

// isFromHistory reports whether a stream is computed from one with a history, directly or not.
func (l *Library) isFromHistory(stream string) bool {
	const longestChain = 100 // more is a cycle, which is reported elsewhere
	for steps := 0; l.Settings[stream].From != "" && steps < longestChain; steps++ {
		var err error
		if l, stream, err = l.locate(l.Settings[stream].From); err != nil {
			return false
		}
		if _, ok := l.Store.Histories[stream]; ok {
			return true
		}
	}
	return false
}

// Unknown returns the error for a name that is not a stream's.
func (l *Library) Unknown(name string) error {
	return &UnknownStreamError{Stream: name, Known: l.Names(), Hint: l.Hint}
}
