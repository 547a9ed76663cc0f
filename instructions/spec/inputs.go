package spec

import "github.com/weft/weft/extracts"

// Inputs returns the streams and then the subtables that two options list. It returns false as [Context.Stream] does.
func (c *Context) Inputs(streams, subtables []string, choice extracts.Choice) ([]Input, bool) {
	var inputs []Input
	known := true
	add := func(input Input, ok bool) { inputs, known = append(inputs, input), known && ok }
	for i, name := range streams {
		add(c.Stream(c.At(&streams[i]), name, choice))
	}
	for i, name := range subtables {
		add(c.Subtable(c.At(&subtables[i]), name))
	}
	return inputs, known
}
