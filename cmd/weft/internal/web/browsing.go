package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/explore"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// The limits of a request that reads rows. Past readMemory, a sort or a comparison goes on on disk.
const (
	readTime     = 30 * time.Second
	downloadTime = 5 * time.Minute
	readMemory   = 256 << 20
)

// readers has a place for each request that may read rows at once. The others wait, so that fetches keep their share.
var readers = make(chan struct{}, 4)

// read gives do a run within the limits.
func (s *site) read(r *http.Request, limit time.Duration, do func(*engine.Run) error) error {
	tooSlow := fmt.Errorf("this was stopped after %.0f seconds; ask for less, or use a script", limit.Seconds())
	ctx, cancel := context.WithTimeoutCause(r.Context(), limit, tooSlow)
	defer cancel()
	select {
	case readers <- struct{}{}:
		defer func() { <-readers }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	whole := engine.NewRun(ctx, s.Limits)
	run := whole.Within(readMemory)
	whole.Close()
	defer run.Close()
	return do(run)
}

// form is a request's query, from which a view makes its fields and its links.
type form struct {
	explore.Query
	// Names are the table's columns.
	Names []string
	// Problem is why the query has no answer.
	Problem error

	values url.Values
}

// newForm reads a query about a table of these columns.
func newForm(r *http.Request, header engine.Header) form {
	v := r.URL.Query()
	maps.DeleteFunc(v, func(_ string, values []string) bool { return values[0] == "" })
	names := header.Names()
	for _, parameter := range []string{"column", "key", "sort", "by", "chart"} {
		for i, sent := range v[parameter] {
			// A browser sends each line break in a form's field as CRLF.
			if name := strings.ReplaceAll(sent, "\r\n", "\n"); !slices.Contains(names, sent) {
				v[parameter][i] = name
			}
		}
	}
	return form{Names: names, values: v, Query: explore.Query{
		Find: strings.TrimSpace(v.Get("find")), Where: strings.TrimSpace(v.Get("where")), Day: v.Get("day"), By: v.Get("by"),
		Sort: v.Get("sort"), Descending: v.Has("desc"), Columns: v["column"],
	}}
}

// answer runs the form's query on a table. It returns only an error that no other query would avoid.
func (s *site) answer(r *http.Request, f *form, table *extracts.History, do func(*engine.Run, *explore.Selection) error) error {
	f.Problem = s.read(r, readTime, func(run *engine.Run) error {
		selection, err := explore.Select(table, f.Query, s.Zone)
		if err != nil {
			return err
		}
		return do(run, selection)
	})
	if errs.Has[*extracts.DamageError](f.Problem) {
		return f.Problem
	}
	return nil
}

func (f *form) isWrong() bool { return f.Problem != nil && !errors.Is(f.Problem, extracts.ErrFreed) }

// With returns the query, from the first row on, with parameters set to values in turn. An empty value removes one.
func (f *form) With(pairs ...string) string {
	v := maps.Clone(f.values)
	v.Del("page")
	v.Del("row")
	for pair := range slices.Chunk(pairs, 2) {
		if v.Set(pair[0], pair[1]); pair[1] == "" {
			v.Del(pair[0])
		}
	}
	return "?" + v.Encode()
}

// Link returns the address of another view of the same rows, with changes as for [form.With].
func (f *form) Link(view, name string, pairs ...string) string {
	same := form{values: f.Keeping("find", "where", "day", "by", "column")}
	return link(view, name) + strings.TrimSuffix(same.With(pairs...), "?")
}

// Keeping returns those of some parameters that are set, for a form to pass on.
func (f *form) Keeping(names ...string) url.Values {
	kept := maps.Clone(f.values)
	maps.DeleteFunc(kept, func(key string, _ []string) bool { return !slices.Contains(names, key) })
	return kept
}

// choice is a checkbox or an option.
type choice struct {
	Name   string
	Chosen bool
}

// Label is the name as it is shown.
func (c choice) Label() []span { return spans(c.Name) }

func choices(names []string, chosen ...string) []choice {
	all := make([]choice, len(names))
	for i, name := range names {
		all[i] = choice{name, slices.Contains(chosen, name)}
	}
	return all
}

// ColumnChoices lists the table's columns. If none is chosen, all are shown.
func (f *form) ColumnChoices() []choice { return choices(f.Names, f.Columns...) }

// HasHistory reports whether the stream has a history with some extract in it.
func (m *summary) HasHistory() bool { return m.Latest != nil && m.view.IsHistory() }

// openHistory opens the history of the stream that a request names.
func (s *site) openHistory(r *http.Request) (*summary, *extracts.History, error) {
	m := s.summary(r.PathValue("name"), nil)
	if m.Err != nil {
		return nil, nil, m.Err
	}
	if !m.HasHistory() {
		return nil, nil, fmt.Errorf("%w: %s has no history", errNoPage, m.Name)
	}
	table, err := m.view.History(0)
	return m, table, err
}
