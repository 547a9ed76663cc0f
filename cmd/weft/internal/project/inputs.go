package project

import (
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
)

// Inputs is what the inputs of a computed stream hold at one moment.
type Inputs struct {
	Snapshot *extracts.Snapshot
	// Seen is [extracts.View.Commits] of each input.
	Seen map[string]int
	// From is the extract to start from, and Newest the date of the newest input.
	From   extracts.Ref
	Newest time.Time
	// Missing lists the inputs that have no extract yet.
	Missing []string
}

// Inspect looks at the streams that a computed one reads.
func (p *Project) Inspect(stream *config.Stream, reads []string) (*Inputs, error) {
	in := &Inputs{Snapshot: p.Library.Snapshot(reads), Seen: map[string]int{}}
	for _, name := range reads {
		view, err := in.Snapshot.View(name)
		if errs.Has[*extracts.UnknownStreamError](err) && name != stream.From {
			continue // the script's check reports it, with its place
		}
		if err != nil {
			return nil, err
		}
		latest, err := view.Latest()
		if err != nil {
			return nil, err
		}
		if latest == nil {
			in.Missing = append(in.Missing, name)
			continue
		}
		in.Seen[name] = view.Commits()
		if latest.Date.After(in.Newest) {
			in.Newest = latest.Date
		}
		if name == stream.From {
			in.From = extracts.Ref{Stream: name, Number: latest.Number}
		}
	}
	return in, nil
}
