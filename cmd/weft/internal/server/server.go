// Package server is `weft serve`: a scheduler, and the address that shows its web page, health and metrics.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/scheduler"
	"github.com/weft/weft/cmd/weft/internal/web"
)

// DefaultAddress is on loopback, and so needs no token.
const DefaultAddress = "127.0.0.1:8470"

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Run serves a project until ctx ends. The token, if there is one, guards all but /healthz.
func Run(ctx context.Context, p *project.Project, options scheduler.Options, address, token string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return errs.Usagef("--listen %q is not an address; write one such as %s", address, DefaultAddress)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	private, public := http.NewServeMux(), http.NewServeMux()
	guarded, err := web.Guard(listener.Addr(), token, private)
	if err != nil {
		return err
	}
	s, err := scheduler.Open(ctx, p, options)
	if err != nil {
		return err
	}
	defer s.Close()
	private.HandleFunc("GET /metrics", s.Metrics)
	private.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { // the project changes with each edit
		web.Handler(s.Project(), web.Options{Schedule: s.Slots}).ServeHTTP(w, r)
	})
	public.HandleFunc("GET /healthz", s.Health)
	public.Handle("/", guarded)

	server := &http.Server{
		Handler: public, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	options.Log.Info("serving", "url", "http://"+listener.Addr().String(), "project", p.Dir, "queue", s.Queue())
	return s.Run(ctx, func() {
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				options.Log.Error("the web page has stopped; restart `weft serve`", "error", err)
			}
		}()
	})
}
