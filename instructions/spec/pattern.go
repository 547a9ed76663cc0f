package spec

import (
	"errors"
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Matching is [Context.Inputs] for an instruction whose streams may be patterns. A stream that a pattern matches is
// read once, and is left out if it has no extract to use. The streams are to be added to the table onto. If that is nil,
// it is an error to be left with none.
func (c *Context) Matching(streams []string, choice extracts.Choice, onto *Node) (inputs []Input, known bool) {
	known, taken := true, slices.Clone(streams)
	from := c.MatchedInput(streams, onto)
	if from != "" {
		taken = append(taken, from)
		c.Notef("%s is not added, because the table has its rows already", phrase.Quote(from))
		if choice.All || choice.Pull || len(choice.IncludeTags)+len(choice.ExcludeTags) > 0 {
			c.Errorf(c.At(&streams[0]), "the pattern matches %s, whose rows are the input and cannot be chosen anew; "+
				"use load with into = \"main\"", phrase.Quote(from))
		}
	}
	var leftOut []Unavailable
	for i, written := range streams {
		at := c.At(&streams[i])
		if !extracts.IsPattern(written) {
			input, ok := c.Stream(at, written, choice)
			inputs, known = append(inputs, input), known && ok
			continue
		}
		names, ok := c.match(at, written, choice, from)
		known = known && ok
		for _, name := range names {
			if slices.Contains(taken, name) {
				continue
			}
			taken = append(taken, name)
			chosen, err := c.choose(at, name, choice)
			if _, none := errors.AsType[*extracts.NoExtractError](err); none {
				c.Notef("%s is left out, because it has no extract to use yet", phrase.Quote(name))
				leftOut = append(leftOut, Unavailable{at, err})
			} else if c.available(at, err) && len(chosen) > 0 {
				inputs = append(inputs, Input{name, stack(chosen, c.use(chosen), choice.EmptyIfMissing)})
			} else {
				known = false
			}
		}
	}
	if known && onto == nil && len(inputs) == 0 {
		c.binding.Unavailable = append(c.binding.Unavailable, leftOut...)
		return nil, false
	}
	return inputs, known
}

// MatchedInput returns the stream that the extract is computed from, if a table has its rows and it is among the streams
// by a pattern alone. Otherwise it returns "".
func (c *Context) MatchedInput(streams []string, table *Node) string {
	from := c.Scope.Meta.From
	matches := slices.ContainsFunc(streams, func(pattern string) bool { return extracts.Matches(pattern, from) })
	if matches && !slices.Contains(streams, from) && table != nil && table.HasRowsOf(c.binding.Input) {
		return from
	}
	return ""
}

func (c *Context) match(at Position, pattern string, choice extracts.Choice, from string) (names []string, ok bool) {
	var err error
	if c.binding.Catalog != nil {
		names, err = extracts.Match(c.binding.Catalog, pattern, choice, c.Scope.Meta.Stream)
	}
	if err == nil && len(names) == 0 && extracts.Matches(pattern, from) {
		return nil, true // a fixture has that stream only as its input
	}
	if c.available(at, err) && len(names) == 0 {
		c.Errorf(at, "no stream matches %s; check the names, where * stands for any text and ? for one character", phrase.Quote(pattern))
	}
	return names, len(names) > 0
}
