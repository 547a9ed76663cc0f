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

// DefaultAddress is on loopback, where only this machine reaches it.
const DefaultAddress = "127.0.0.1:8470"

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Options say how to serve.
type Options struct {
	scheduler.Options
	Address string
	// Token guards all but /healthz. Without one, the address must be loopback, and a token kept in the store guards
	// all but /healthz and /metrics.
	Token string
	// ShowLink, if set, gets a link that signs in with the store's token. The log never has a token.
	ShowLink func(url string)
}

// Run serves a project until ctx ends.
func Run(ctx context.Context, p *project.Project, o Options) error {
	listener, err := listen(o)
	if err != nil {
		return err
	}
	defer listener.Close()
	address := listener.Addr().String()
	s, err := scheduler.Open(ctx, p, o.Options)
	if err != nil {
		return err
	}
	defer s.Close()
	o.Log.Info("serving", "url", "http://"+address, "project", p.Dir, "queue", s.Queue())

	token, metrics := o.Token, web.RequireToken(o.Token, http.HandlerFunc(s.Metrics))
	if token == "" {
		var file string
		if token, file, err = storedToken(ctx, p.StoreDir); err != nil {
			return err
		}
		metrics = http.HandlerFunc(s.Metrics)
		o.Log.Info("the web page asks for a token", "file", file)
		if o.ShowLink != nil {
			// A browser keeps a password to one port. It would send a cookie to other users' ports too.
			o.ShowLink("http://weft:" + token + "@" + address + "/")
		}
	}
	private, public := http.NewServeMux(), http.NewServeMux()
	private.Handle("GET /metrics", metrics)
	private.Handle("/", web.RequireToken(token, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The project changes with each edit.
		web.Handler(s.Project(), web.Options{Schedule: s.Slots, ReloadError: s.ReloadError()}).ServeHTTP(w, r)
	})))
	public.HandleFunc("GET /healthz", s.Health)
	if web.IsLoopback(address) {
		public.Handle("/", web.RequireLoopbackHost(private))
	} else {
		public.Handle("/", private)
	}

	server := &http.Server{
		Handler: public, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	return s.Run(ctx, func() {
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				o.Log.Error("the web page has stopped; restart `weft serve`", "error", err)
			}
		}()
	})
}

func listen(o Options) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(o.Address); err != nil {
		return nil, errs.Usagef("--listen %q is not an address; write one such as %s", o.Address, DefaultAddress)
	}
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if o.Token == "" && !address.IP.IsLoopback() {
		return nil, errs.Usagef("listening on %s would show the project's data to other machines; "+
			"set %s to a long random text, or listen on 127.0.0.1", o.Address, web.TokenVariable)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}
