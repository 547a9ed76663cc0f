package extracts

import (
	"slices"
	"strings"
)

const mountSeparator = "/"

// Library is all that a project can read: the streams of its own store, and those of the projects that it mounts.
type Library struct {
	Store   *Store
	Streams []string
	// Undated lists the streams whose latest extract holds for readers of every date.
	Undated []string
	// EmptyIfMissing lists those whose extracts may be stacked though they differ in their columns.
	EmptyIfMissing []string
	// From has, for each computed stream, the stream that it starts from.
	From map[string]string
	// Mounts opens each mounted project, whose streams are called MOUNT/STREAM.
	Mounts map[string]func() (*Library, error)
	// Hint says how to declare a stream.
	Hint string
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
	view.name, view.undated = name, slices.Contains(owner.Undated, stream)
	view.emptyIfMissing = slices.Contains(owner.EmptyIfMissing, stream)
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
	for range longestChain {
		var err error
		if l, stream, err = l.locateFrom(stream); l == nil || err != nil {
			return false
		}
		if _, ok := l.Store.Histories[stream]; ok {
			return true
		}
	}
	return false
}

func (l *Library) locateFrom(stream string) (*Library, string, error) {
	if l.From[stream] == "" {
		return nil, "", nil
	}
	return l.locate(l.From[stream])
}

// Unknown returns the error for a name that is not a stream's.
func (l *Library) Unknown(name string) error {
	return &UnknownStreamError{Stream: name, Known: l.Names(), Hint: l.Hint}
}
