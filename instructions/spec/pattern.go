package spec

import (
	"errors"
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Matching is [Context.Inputs] for an instruction whose streams may be patterns. A stream that a pattern matches is
// read once, and is left out if it has no extract to use. That is an error only if an instruction which needs some
// input is left with none.
func (c *Context) Matching(streams []string, choice extracts.Choice, needsSome bool) (inputs []Input, known bool) {
	known, taken := true, slices.Clone(streams)
	var leftOut []Unavailable
	for i, written := range streams {
		at := c.At(&streams[i])
		if !extracts.IsPattern(written) {
			input, ok := c.Stream(at, written, choice)
			inputs, known = append(inputs, input), known && ok
			continue
		}
		names, ok := c.match(at, written, choice)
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
			} else if len(chosen) > 0 {
				inputs = append(inputs, Input{name, stack(chosen, c.use(chosen), choice.EmptyIfMissing)})
			} else if known = false; err != nil {
				c.binding.Unavailable = append(c.binding.Unavailable, Unavailable{at, err})
			}
		}
	}
	if known && needsSome && len(inputs) == 0 {
		c.binding.Unavailable = append(c.binding.Unavailable, leftOut...)
		return nil, false
	}
	return inputs, known
}

func (c *Context) match(at Position, pattern string, choice extracts.Choice) (names []string, ok bool) {
	var err error
	if c.binding.Catalog != nil {
		names, err = extracts.Match(c.binding.Catalog, pattern, choice, c.Scope.Meta.Stream)
	}
	if err != nil {
		c.binding.Unavailable = append(c.binding.Unavailable, Unavailable{at, err})
	} else if len(names) == 0 {
		c.Errorf(at, "no stream matches %s; check the names, where * stands for any text and ? for one character", phrase.Quote(pattern))
	}
	return names, len(names) > 0
}
