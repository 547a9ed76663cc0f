package extracts

import (
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/phrase"
)

// Catalog gives a script the streams that it reads. It answers from one snapshot, so equal questions get equal answers.
type Catalog interface {
	// Choose returns the extracts of a stream that a choice selects, newest first. There is at least one, or else
	// an [*UnknownStreamError] or a [*NoExtractError].
	Choose(stream string, c Choice) ([]Chosen, error)
	// Earlier returns the extracts of the current stream that came before the one being made, newest first.
	Earlier() ([]Chosen, error)
}

// Used says which extract a run read, and why that one.
type Used struct {
	Stream string `json:"stream"`
	// Name is STREAM@N, or the name of a file that stands for the stream.
	Name     string    `json:"name"`
	Number   int       `json:"number,omitempty"`
	Revision int       `json:"revision,omitempty"`
	Date     time.Time `json:"date,omitzero"`
	// Age is how much older it is than the extract being made.
	Age time.Duration `json:"age_ns,omitempty"`
	Why string        `json:"why,omitempty"`
	// EmptyIfMissing says that the stream's own settings let its extracts differ in their columns.
	EmptyIfMissing bool `json:"empty_if_missing,omitempty"`
}

// Chosen is an extract that is ready to be read.
type Chosen struct {
	Used
	Rows table.Stream
}

// UnknownStreamError says that a name is that of no stream.
type UnknownStreamError struct {
	Stream string
	Known  []string
	// Hint says how to make the stream known.
	Hint string
}

func (e *UnknownStreamError) Error() string {
	advice := phrase.Suggest(e.Stream, e.Known)
	if e.Hint != "" && len(e.Known) == 0 {
		advice = e.Hint
	} else if e.Hint != "" {
		advice = phrase.SuggestOr(e.Stream, e.Known, advice+", or "+e.Hint)
	}
	return fmt.Sprintf("there is no stream %s; %s", phrase.Quote(e.Stream), advice)
}

// NoExtractError says that a stream has no extract that a choice may use.
type NoExtractError struct {
	Stream string
	// PassedOver lists the stream's extracts, newest first, each with the reason against it.
	PassedOver []Used
	// Advice says what to do.
	Advice string
}

func (e *NoExtractError) Error() string {
	const maxListed = 20
	if len(e.PassedOver) == 0 {
		return fmt.Sprintf("stream %q has no extract yet; fetch it first", e.Stream)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "stream %q has no extract to use:\n", e.Stream)
	for _, passed := range e.PassedOver[:min(len(e.PassedOver), maxListed)] {
		fmt.Fprintf(&text, "  %s (%s): %s\n", passed.Name, passed.Date.Format(time.RFC3339), passed.Why)
	}
	if rest := len(e.PassedOver) - maxListed; rest > 0 {
		fmt.Fprintf(&text, "  and %d older ones\n", rest)
	}
	return text.String() + e.Advice
}
