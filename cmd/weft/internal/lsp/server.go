// Package lsp is the language server behind weft lsp. It has no parser or checker of its own: it asks those of weft
// check about the editor's text.
//
// Requests are answered one at a time and read no row, so their time does not depend on the data. When a script is
// opened or saved, its stream's columns and some sample values are read in the background (inputs.go), and its errors
// are then sent again.
package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/weft/weft/dsl"
)

type server struct {
	mu        sync.Mutex
	documents map[string]*document // by URI
	loading   sync.WaitGroup
}

// Serve answers an editor until it disconnects or ctx ends.
func Serve(ctx context.Context, editor io.ReadWriteCloser) {
	ctx, stop := context.WithCancel(ctx)
	s := &server{documents: map[string]*document{}}
	stream := jsonrpc2.NewBufferedStream(editor, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(ctx, stream, jsonrpc2.HandlerWithError(s.handle).SuppressErrClosed())
	select {
	case <-conn.DisconnectNotify():
	case <-ctx.Done():
	}
	// Under the lock, so that no request starts a load after the wait has begun.
	s.mu.Lock()
	stop()
	s.mu.Unlock()
	s.loading.Wait()
}

func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (result any, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		// An editor does not restart its server, so one failed answer must not end it.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	switch request.Method {
	case "initialize":
		return map[string]any{"capabilities": capabilities(), "serverInfo": map[string]string{"name": "weft"}}, nil
	case "shutdown":
		return nil, nil
	case "exit":
		return nil, conn.Close()
	}
	var p params
	if request.Params != nil {
		err = json.Unmarshal(*request.Params, &p)
	}
	switch {
	case err != nil || ctx.Err() != nil:
		return nil, err
	case request.Notif:
		s.update(ctx, conn, request.Method, p)
		return nil, nil
	}
	return s.answer(request.Method, p)
}

func (s *server) answer(method string, p params) (any, error) {
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		d = s.newDocument(p.TextDocument.URI, "")
	}
	switch method {
	case "textDocument/completion":
		return d.complete(d.offset(p.Position)), nil
	case "textDocument/hover":
		return d.hover(d.offset(p.Position)), nil
	case "textDocument/definition":
		return d.definition(d.offset(p.Position)), nil
	case "textDocument/formatting":
		return d.format(), nil
	case "textDocument/codeAction":
		return d.quickFixes(p.Range), nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "weft does not answer " + method}
}

func (s *server) update(ctx context.Context, conn *jsonrpc2.Conn, method string, p params) {
	uri := p.TextDocument.URI
	switch d := s.documents[uri]; {
	case method == "textDocument/didOpen":
		s.documents[uri] = s.newDocument(uri, p.TextDocument.Text)
		s.load(ctx, conn, s.documents[uri])
		publish(ctx, conn, uri, s.documents[uri].problems())
	case d == nil:
	case method == "textDocument/didChange" && len(p.ContentChanges) > 0:
		d.setText(p.ContentChanges[len(p.ContentChanges)-1].Text)
		publish(ctx, conn, uri, d.problems())
	case method == "textDocument/didSave":
		// The others may import it, or follow it in a stream.
		for _, open := range s.documents {
			s.load(ctx, conn, open)
		}
	case method == "textDocument/didClose":
		d.stopLoading()
		delete(s.documents, uri)
		publish(ctx, conn, uri, []problem{})
	}
}

// load reads a document's inputs and then its samples, in the background.
func (s *server) load(ctx context.Context, conn *jsonrpc2.Conn, d *document) {
	d.stopLoading()
	ctx, d.stopLoading = context.WithTimeout(ctx, loadLimit)
	script, stop := d.script(d.text), d.stopLoading
	apply := func(change func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if ctx.Err() == nil {
			change()
		}
	}
	s.loading.Go(func() {
		defer stop()
		in, sample := openInputs(ctx, d.path)
		apply(func() {
			d.inputs = in
			publish(ctx, conn, d.uri, d.problems())
		})
		samples := sample(script)
		apply(func() { d.samples = samples })
	})
}

// source returns the text of a script as the editor has it, saved or not.
func (s *server) source(path string) (string, error) {
	for _, d := range s.documents {
		if d.path == path {
			return d.text, nil
		}
	}
	return dsl.ReadSource(path)
}

func publish(ctx context.Context, conn *jsonrpc2.Conn, uri string, problems []problem) {
	// It fails only if the editor has gone, which ends the server.
	_ = conn.Notify(ctx, "textDocument/publishDiagnostics", map[string]any{"uri": uri, "diagnostics": problems})
}
