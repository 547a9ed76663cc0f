// Package web is the read-only page of `weft serve`.
package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/weft/weft/internal/project"
)

// Options are what the page shows besides the store.
type Options struct {
	// Schedule, if set, returns the slots that are not committed yet.
	Schedule func(context.Context) ([]Slot, error)
}

// Handler returns the page, to be served at the root, behind a [Guard].
func Handler(p *project.Project, _ Options) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, strings.Join(p.Library.Names(), "\n"))
	})
	return mux
}
