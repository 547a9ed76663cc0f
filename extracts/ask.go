package extracts

import (
	"fmt"

	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/internal/phrase"
)

// ask returns the answer to a question, and its records, oldest first. It reads only the journal.
func (s *Snapshot) ask(view *View, question Input) (in Input, records []*record, err error) {
	in = Input{Role: question.Role, Stream: question.Stream, Choice: question.Choice}
	laid := view.rule != nil && !in.Choice.Pull
	switch in.Role {
	case FromRole:
		in.Extracts, records, err = s.askFrom(view, question.Extracts[0].Number)
	case earlierRole:
		in.Extracts, records, err = s.askEarlier(view)
	default:
		in.Extracts, records, err = s.askChosen(view, in.Choice, laid)
	}
	if err != nil || len(records) == 0 {
		return in, nil, err
	}
	var rule *history.Rule
	if laid || in.Role == earlierRole && !view.cumulative {
		in.Span = &Span{Count: len(records), Journal: view.log.End(), Rule: view.rule, exact: records}
		rule, in.Extracts = in.Span.Rule, []Used{in.Extracts[0]}
		if laid {
			in.Extracts[0].Why = "the history up to it, of " + phrase.Count(len(records), "extract")
		} else if len(records) > 1 {
			in.Extracts[0].Why = fmt.Sprintf("the last of the %d earlier extracts", len(records))
		}
	}
	in.Fingerprint = view.chain.fingerprints(rule, records)[len(records)-1]
	return in, records, nil
}

func (s *Snapshot) askFrom(view *View, number int) ([]Used, []*record, error) {
	r, err := view.mustFind(number, 0)
	if err != nil {
		return nil, nil, err
	}
	records, err := view.layersUpTo(r)
	return []Used{r.used(view.knownAs, s.Date, "the stream is computed from it")}, records, err
}

func (s *Snapshot) askEarlier(view *View) ([]Used, []*record, error) {
	own := Entry{Number: s.Number, Date: s.Date, From: s.Start}
	records, err := view.layers(func(e Entry) bool { return NewestFirst(e, own) > 0 && e.Number != s.Number })
	if len(records) == 0 {
		return nil, nil, err
	}
	last := len(records) - 1
	used := []Used{records[last].used(view.knownAs, s.Date, "an earlier extract")}
	if view.cumulative {
		return used, records[last:], err
	}
	return used, records, err
}

func (s *Snapshot) askChosen(view *View, c Choice, laid bool) ([]Used, []*record, error) {
	c.history = laid || view.cumulative
	chosen, err := s.choose(view, c)
	if err != nil {
		return nil, nil, err
	}
	if view.cumulative {
		chosen[0].Why = "the latest, which holds the whole history"
	}
	records, err := view.findAll(chosen)
	if err == nil && laid && !view.cumulative {
		records, err = view.layersAdmitted(records[0], func(r *record) bool { return c.admits(r.Tags) && !s.hides(view, &r.Entry) })
	}
	return chosen, records, err
}
