// Package web is the read-only page of `weft serve`.
//
// Each view is a function from a request to a struct, and a template of the same name. Everything is drawn on the
// server, charts too, so the page can forbid scripts altogether. Nothing is cached: a view reads the store as it is,
// and only as much of it as it shows.
package web

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

const securityPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; " +
	"frame-ancestors 'none'"

//go:embed templates static
var files embed.FS

// Options are what the page shows besides the store.
type Options struct {
	// Schedule, if set, returns the slots that are not committed yet.
	Schedule func(context.Context) ([]agenda.Slot, error)
	// ReloadError, if set, says why the project is not that of its files as they are now.
	ReloadError error
}

// site is the page of one project.
type site struct {
	*project.Project
	Options
	templates func() *template.Template
}

// Handler returns the page, to be served at the root, behind [RequireToken]. It is cheap enough to make for each request.
func Handler(p *project.Project, o Options) http.Handler {
	s := &site{Project: p, Options: o}
	s.templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(s.functions()).ParseFS(files, "templates/*.html"))
	})
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", view(s, "overview", s.overview))
	mux.Handle("GET /graph", view(s, "graph", s.wholeGraph))
	mux.Handle("GET /schedule", view(s, "schedule", s.schedule))
	mux.Handle("GET /streams/{name...}", view(s, "stream", s.stream))
	mux.Handle("GET /extracts/{address...}", extractView(s, "extracts", "run", s.run))
	mux.Handle("GET /lineage/{address...}", extractView(s, "lineage", "lineage", s.lineage))
	mux.Handle("GET /columns/{address...}", extractView(s, "columns", "columns", s.columnTrace))
	mux.Handle("GET /unmatched/{address...}", extractView(s, "extracts", "unmatched", s.unmatchedKeys))
	mux.Handle("GET /data/{address...}", extractView(s, "data", "data", s.data))
	mux.Handle("GET /compare/{address...}", extractView(s, "compare", "compare", s.compare))
	mux.Handle("GET /history/{name...}", view(s, "history", s.history))
	mux.Handle("GET /days/{name...}", view(s, "days", s.days))
	mux.HandleFunc("GET /workbook/{address...}", s.workbook)
	mux.HandleFunc("GET /received/{address...}", s.received)
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { s.fail(w, errNoPage) })
	return secured(mux)
}

func secured(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", securityPolicy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// view serves the template of this name, filled with what load returns. If that has a [form], what is wrong with the
// reader's query is shown under it, to be corrected.
func view[T any](s *site, name string, load func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content, err := load(r)
		if err != nil {
			s.fail(w, err)
			return
		}
		status := http.StatusOK
		if f, ok := any(content).(interface{ isWrong() bool }); ok && f.isWrong() {
			status = http.StatusBadRequest
		}
		s.render(w, status, name, content)
	}
}

// extractView is a [view] of the extract that a request names, under one of its tabs.
func extractView[T any](s *site, tab, name string, load func(*http.Request, heading) (*T, error)) http.HandlerFunc {
	return view(s, name, func(r *http.Request) (*T, error) {
		h, err := s.heading(r)
		if err != nil {
			return nil, err
		}
		h.Tab = tab
		return load(r, h)
	})
}

var errNoPage = errors.New("there is no page at this address")

func (s *site) fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if errs.Has[*extracts.UnknownStreamError](err) || errors.Is(err, errNoPage) || errors.Is(err, extracts.ErrNotFound) ||
		errors.Is(err, extracts.ErrDeleted) {
		status = http.StatusNotFound
	}
	s.render(w, status, "error", struct{ Title, Message string }{http.StatusText(status), err.Error()})
}

// render sends a whole page or none.
func (s *site) render(w http.ResponseWriter, status int, name string, content any) {
	var page bytes.Buffer
	if err := s.templates().ExecuteTemplate(&page, name+".html", content); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

// notice is something that is wrong with the server itself. Every page begins with it.
type notice struct {
	Title string
	Err   error
}

func (s *site) notices() (all []notice) {
	if s.ReloadError != nil {
		all = append(all, notice{"The last edit cannot be loaded, so the old version of the project is still in force.", s.ReloadError})
	}
	if s.Schedule != nil {
		if _, err := s.Schedule(context.Background()); err != nil {
			all = append(all, notice{"No slot can start, and the open ones are not known.", err})
		}
	}
	return all
}

func (s *site) name() string { return filepath.Base(s.Dir) }
