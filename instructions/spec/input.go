package spec

import (
	"cmp"
	"errors"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/subtable"
)

// Input is a stream or subtable that an instruction reads beside its own input.
type Input struct {
	Name string
	Node *Node
}

// Stream returns the chosen extracts of a stream, stacked newest first, and puts them in the report. If it returns
// false, the reason is recorded and the instruction should return nil.
func (c *Context) Stream(at Position, name string, choice extracts.Choice) (Input, bool) {
	chosen, err := c.choose(at, name, choice)
	if !c.available(at, err) || len(chosen) == 0 {
		return Input{Name: name}, false
	}
	return Input{name, stack(chosen, c.use(chosen), choice.EmptyIfMissing)}, true
}

// available reports whether err is nil, and otherwise records it as the reason why a stream cannot be read.
func (c *Context) available(at Position, err error) bool {
	if err != nil {
		c.binding.Unavailable = append(c.binding.Unavailable, Unavailable{at, err})
	}
	return err == nil
}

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

// choose records an unknown name as an error, and returns other errors.
func (c *Context) choose(at Position, name string, choice extracts.Choice) ([]extracts.Chosen, error) {
	var chosen []extracts.Chosen
	var err error = &extracts.UnknownStreamError{Stream: name, Hint: "this run was given no streams"}
	if c.binding.Catalog != nil {
		chosen, err = c.binding.Catalog.Choose(name, choice)
	}
	if _, unknown := errors.AsType[*extracts.UnknownStreamError](err); !unknown {
		return chosen, err
	}
	switch {
	case c.binding.Tables.Find(c.TableKey(at, name)) == nil:
		c.Errorf(at, "%v", err)
	case c.call.Spec.takes(func(o Option) bool { return o.Name == "subtables" }):
		c.Errorf(at, "%s is a subtable, not a stream; read it with subtables = [%[1]s]", phrase.Quote(name))
	default:
		c.Errorf(at, "%s is a subtable, and %s reads only streams; give a stream, or use join with subtables = [%[1]s]",
			phrase.Quote(name), c.call.Spec.Name)
	}
	return nil, nil
}

// Earlier returns the earlier extracts of the current stream, and puts them in the report.
func (c *Context) Earlier() ([]*Node, bool) {
	if c.binding.Catalog == nil {
		return nil, true
	}
	chosen, err := c.binding.Catalog.Earlier()
	return c.use(chosen), c.available(c.call.At, err)
}

func (c *Context) use(chosen []extracts.Chosen) []*Node {
	streams := make([]*Node, len(chosen))
	for i, extract := range chosen {
		streams[i] = plan.Source(handle.Rows(extract.Rows))
		streams[i].Name = cmp.Or(extract.Stream, extract.Name, "stream")
		c.Report.Extracts = append(c.Report.Extracts, extract.Used)
		c.binding.Extracts[streams[i]] = extract.Used
	}
	return streams
}

// Subtable is [Context.Stream] for a subtable, or for the extract under the name "main".
func (c *Context) Subtable(at Position, name string) (Input, bool) {
	switch found := c.binding.Tables.Find(c.TableKey(at, name)); {
	case found != nil:
		return Input{name, found.Node}, found.Node != nil
	case c.binding.Lost:
	case len(c.Subtables(at)) == 0:
		c.Errorf(at, "there is no subtable %s; make it first with subtable = %[1]s, or read a stream with streams = [%[1]s]",
			phrase.Quote(name))
	default:
		c.Errorf(at, "there is no subtable %s; %s",
			phrase.Quote(name), phrase.Suggest(name, append(c.Subtables(at), subtable.Main)))
	}
	return Input{Name: name}, false
}
