package extracts

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/tags"
)

// Manifest describes one revision of an extract. On disk it never changes: its Entry is that of the commit.
type Manifest struct {
	FormatVersion int    `json:"format_version"`
	Stream        string `json:"stream"`
	Entry
	// Error is why a failed extract failed.
	Error   string    `json:"error,omitempty"`
	Made    time.Time `json:"made"`
	Seconds float64   `json:"seconds"`

	// FileColumns are the names in the received file's header.
	FileColumns []string `json:"file_columns,omitempty"`

	Columns []blocks.Column `json:"columns,omitempty"`
	Data    Digest          `json:"data,omitzero"`
	Index   Digest          `json:"index,omitzero"`
	Blocks  int             `json:"blocks,omitempty"`
	// Layout is set if the rows are in parts. Then Data is of their digests, and Index is of their list.
	Layout *history.Layout `json:"layout,omitempty"`
	// AllowEmpty says that it has no rows, and was allowed to remove some from its history.
	AllowEmpty bool `json:"allow_empty,omitempty"`
	// Days is set if a computed extract was worked out day by day.
	Days *DayCount `json:"days,omitempty"`

	Recipe Recipe `json:"recipe"`
	// ScriptTags are the tags as the scripts left them, before any change by hand.
	ScriptTags tags.Set `json:"script_tags,omitempty"`
	// Inputs are the exact revisions that were read.
	Inputs []Input `json:"inputs,omitempty"`
	// Seen is, for a computed stream, [View.Commits] of each stream that it reads.
	Seen    map[string]int   `json:"seen,omitempty"`
	Skipped []format.Skipped `json:"skipped,omitempty"`
	// Steps holds each step's report. The store does not look inside.
	Steps json.RawMessage `json:"steps,omitempty"`
}

// DayCount says how many days of a history the scripts ran on. The others were taken from an earlier result.
type DayCount struct {
	All      int `json:"all"`
	Computed int `json:"computed"`
}

// Digest is the size and checksum of a file.
type Digest = durable.Digest

// Recipe is all that decides an extract's data, besides its file and its inputs.
type Recipe struct {
	Scripts  []Script          `json:"scripts,omitempty"`
	Params   map[string]string `json:"params,omitempty"`
	Read     format.Settings   `json:"read,omitzero"`
	Timezone string            `json:"timezone"`
	// ReadFlags and Tags are those that the fetch was given. Read includes the flags.
	ReadFlags format.Settings `json:"read_flags,omitzero"`
	Tags      tags.Set        `json:"tags,omitempty"`
}

// Script is a script's name and text.
type Script struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	// Imported says that it does not run itself, but holds definitions for the others.
	Imported bool `json:"imported,omitempty"`
}

// Role says what an input was read for.
type Role string

// The roles of inputs.
const (
	// FromRole is the extract that a computed one starts from.
	FromRole Role = "from"
	// ChosenRole is for the answer to [Catalog.Choose].
	ChosenRole Role = "chosen"
	// earlierRole is for the answer to [Catalog.Earlier].
	earlierRole Role = "earlier"
)

// Input is a question that a run asked of the store, and its answer.
type Input struct {
	Role   Role   `json:"role"`
	Stream string `json:"stream"`
	Choice Choice `json:"choice,omitzero"`
	// Extracts are newest first. If there is a Span, only the newest is listed.
	Extracts []Used `json:"extracts"`
	Span     *Span  `json:"span,omitempty"`
	// Matched is, for a pattern, the streams that were read.
	Matched []string `json:"matched,omitempty"`
	// Fingerprint changes if the rows may have. Format version 1 has none.
	Fingerprint string `json:"fingerprint,omitempty"`
}

func (in Input) sameQuestion(other Input) bool {
	a, b := in.Choice, other.Choice
	return in.Role == other.Role && in.Stream == other.Stream &&
		a.All == b.All && a.Pull == b.Pull && a.IgnoreDate == b.IgnoreDate && a.MaxAge == b.MaxAge &&
		slices.Equal(a.IncludeTags, b.IncludeTags) && slices.Equal(a.ExcludeTags, b.ExcludeTags)
}

// Header returns the columns' names and types.
func (m *Manifest) Header() engine.Header { return blocks.Header(m.Columns) }
