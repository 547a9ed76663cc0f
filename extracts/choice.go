package extracts

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/tags"
)

// Choice says which of a stream's extracts to read. The zero value asks for the latest.
type Choice struct {
	All         bool     `json:"all,omitempty"`
	IncludeTags []string `json:"include_tags,omitempty"`
	ExcludeTags []string `json:"exclude_tags,omitempty"`
	IgnoreDate  bool     `json:"ignore_date,omitempty"`
	// EmptyIfMissing lets the chosen extracts differ in their columns. It does not change which they are.
	EmptyIfMissing bool `json:"-"`
	// MaxAge, unless zero, is how much older than the current extract the newest chosen one may be.
	MaxAge time.Duration `json:"max_age_ns,omitempty"`
	// Pull asks for extracts as they were pulled, also of a stream with a history.
	Pull bool `json:"pull,omitempty"`

	// history asks for the newest extract up to the date, with or without tags, which stands for those before it.
	history bool
	// gave is set if a run's choice is only being checked, to the newest extract that it gave then. Its reasons need not
	// be complete.
	gave *Used
}

func (c Choice) admits(has tags.Set) bool {
	_, admitted := has.Passes(c.IncludeTags, c.ExcludeTags)
	return admitted
}

// Select applies the choice to a stream's extracts, each at its newest revision and without the one being made. Now
// is the date of that one, in the project's time zone. The result is newest first; the error is a [*NoExtractError].
func (c Choice) Select(stream string, entries []Entry, now time.Time) ([]Used, error) {
	var kept []Entry
	var later []string // the completed ones that are passed over and dated after now
	none := &NoExtractError{Stream: stream}
	for _, e := range slices.SortedFunc(slices.Values(entries), NewestFirst) {
		reason, advice := c.reasonAgainst(e, now)
		if reason == "" {
			kept = append(kept, e)
			continue
		}
		none.PassedOver, none.Advice = append(none.PassedOver, e.used(stream, now, reason)), cmp.Or(none.Advice, advice)
		if e.Status == Completed && e.Date.After(now) && !c.ignoresDates() {
			later = append(later, Name(stream, e.Number))
		}
	}
	if len(kept) == 0 {
		return nil, none
	}
	chosen := c.pick(stream, kept, now)
	if len(later) == 1 {
		chosen[0].Why += "; passed over " + later[0] + ", which is dated later"
	} else if len(later) > 1 {
		chosen[0].Why += fmt.Sprintf("; passed over %d that are dated later, from %s to %s", len(later), later[len(later)-1], later[0])
	}
	return c.checkAge(stream, chosen)
}

func (c Choice) checkAge(stream string, chosen []Used) ([]Used, error) {
	if newest := chosen[0]; c.MaxAge > 0 && newest.Age > c.MaxAge {
		newest.Why = fmt.Sprintf("%s older than the current extract, and max_age is %s", phrase.Span(newest.Age), phrase.Span(c.MaxAge))
		return nil, &NoExtractError{stream, []Used{newest}, "fetch a newer one, or raise max_age"}
	}
	return chosen, nil
}

// reasonAgainst returns why an extract cannot be used and what would help, or nothing if it can.
func (c Choice) reasonAgainst(e Entry, now time.Time) (reason, advice string) {
	tag, admitted := e.Tags.Passes(c.IncludeTags, c.ExcludeTags)
	switch {
	case e.Status != Completed:
		return "its fetch failed", "fix what made it fail and rerun it, or fetch the stream again"
	case !admitted && tag != "":
		return fmt.Sprintf("tagged %q, which is in exclude_tags", tag), "remove the tag, or change exclude_tags"
	case !admitted:
		return "not tagged " + phrase.QuoteAll(c.IncludeTags, "or"), "tag an extract, or change include_tags"
	case !c.ignoresDates() && e.Date.After(now):
		return fmt.Sprintf("dated after the current extract (%s)", now.Format(time.RFC3339)),
			"fetch one with an earlier date, or set ignore_join_date = true"
	}
	return "", ""
}

// pick chooses among the extracts that may be used, which are newest first.
func (c Choice) pick(stream string, kept []Entry, now time.Time) []Used {
	if c.wantsOne() || c.history {
		today := slices.IndexFunc(kept, func(e Entry) bool { return e.Scheduled && sameDay(e.Date, now) })
		if today > 0 && !c.history && !kept[0].Scheduled {
			why := fmt.Sprintf("scheduled on the same day, which beats the later manual %s", Name(stream, kept[0].Number))
			return []Used{kept[today].used(stream, now, why)}
		}
		return []Used{kept[0].used(stream, now, "the latest")}
	}
	chosen := make([]Used, len(kept))
	for i, e := range kept {
		why := "all extracts were asked for"
		if tag, ok := e.Tags.Any(c.IncludeTags); ok {
			why = fmt.Sprintf("tagged %q", tag)
		}
		chosen[i] = e.used(stream, now, why)
	}
	return chosen
}

func (c Choice) ignoresDates() bool { return c.IgnoreDate || len(c.IncludeTags) > 0 && !c.history }

func (c Choice) wantsOne() bool { return !c.All && !c.history && len(c.IncludeTags) == 0 }

func sameDay(date, now time.Time) bool {
	date = date.In(now.Location())
	return date.Year() == now.Year() && date.YearDay() == now.YearDay()
}
