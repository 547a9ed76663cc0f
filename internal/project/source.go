package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft/extracts"
)

// limited puts a source's delivery under its time limit, and makes its failures [*SourceError].
func (f *fetching) limited(d delivery) delivery {
	unlimited, limit := d.copy, f.stream.TimeLimit()
	d.copy = func(outer context.Context, w io.Writer) error {
		ctx, cancel := context.WithTimeout(outer, limit)
		defer cancel()
		store := &watchedWriter{w: w}
		err := unlimited(ctx, store)
		switch {
		case err == nil || outer.Err() != nil || store.err != nil:
			return cmp.Or(context.Cause(outer), store.err)
		case errors.Is(err, errStillWritten) || IsWrong(err):
			return err
		case ctx.Err() != nil:
			err = fmt.Errorf("it took longer than %s; raise timeout if it needs more", extracts.Span(limit))
		}
		return &SourceError{f.stream.Name, err.Error()}
	}
	return d
}

// watchedWriter keeps its error, so that a full disk is not blamed on the source.
type watchedWriter struct {
	w   io.Writer
	err error
}

func (w *watchedWriter) Write(data []byte) (n int, err error) {
	n, w.err = w.w.Write(data)
	return n, w.err
}

// copyUntil is io.Copy that looks at ctx between pieces.
func copyUntil(ctx context.Context, w io.Writer, r io.Reader) error {
	_, err := io.CopyBuffer(w, stoppable{ctx, r}, make([]byte, 256<<10))
	return err
}

type stoppable struct {
	ctx context.Context
	r   io.Reader
}

func (s stoppable) Read(data []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	return s.r.Read(data)
}

func readerDelivery(name string, r io.Reader) delivery {
	about := extracts.Received{Name: AsText(name)}
	return delivery{about, func(ctx context.Context, w io.Writer) error { return copyUntil(ctx, w, r) }}
}

// redact hides secrets in a text that another program or a library wrote.
func redact(text string, secrets []string) string {
	var forms []string
	for _, secret := range secrets {
		if secret != "" {
			forms = append(forms, secret, url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[hidden]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
