package web

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/explore"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// download is an answer that a browser saves and never renders. Until its first byte, an error page can take its place.
type download struct {
	to      http.ResponseWriter
	name    string
	started bool
}

func (d *download) Write(data []byte) (int, error) {
	if !d.started {
		d.started = true
		header := d.to.Header()
		header.Set("Content-Type", "application/octet-stream")
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
		header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	}
	return d.to.Write(data)
}

// finish reports an error. In the middle of a file it breaks the connection, so that a part is not taken for the whole.
func (s *site) finish(d *download, err error) {
	switch {
	case err == nil:
		_, _ = d.Write(nil) // an empty file has had no write
	case d.started:
		panic(http.ErrAbortHandler)
	default:
		s.fail(d.to, err)
	}
}

// workbook sends all the rows of a view. Those of a history come with their extracts.
func (s *site) workbook(w http.ResponseWriter, r *http.Request) {
	asked := r.PathValue("address")
	table, err := s.table(asked)
	if err != nil {
		s.fail(w, err)
		return
	}
	// A reader who stops reading must not keep a place among the readers.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadTime + readTime))
	f := newForm(r, table.Header)
	d := &download{to: w, name: strings.ReplaceAll(asked, "/", "-") + ".xlsx"}
	err = s.read(r, downloadTime, func(run *engine.Run) error {
		selection, err := explore.Select(table, f.Query, s.Zone)
		if err != nil {
			return err
		}
		selection.Shown = slices.DeleteFunc(selection.Shown, func(c int) bool { return !matches(table.Header[c].Name, f.values.Get("q")) })
		rows, err := selection.Rows(run, f.values.Has("origin"))
		if err != nil {
			return err
		}
		return format.Write(run, d, "xlsx", rows)
	})
	if err != nil && !d.started && !errs.Has[*extracts.DamageError](err) {
		s.render(w, http.StatusBadRequest, "error", struct{ Title, Message string }{"No workbook", err.Error()})
		return
	}
	s.finish(d, err)
}

// table opens an extract, or for a stream's name all that the stream holds.
func (s *site) table(address string) (*extracts.History, error) {
	if _, err := project.ParseAddress(address); err != nil {
		return nil, errors.Join(errNoPage, err)
	}
	table, err := s.History(address)
	if errors.Is(err, extracts.ErrNoData) || errs.Has[*extracts.NoExtractError](err) {
		err = errors.Join(errNoPage, err)
	}
	return table, err
}

// received sends the file that an extract was made from, byte for byte.
func (s *site) received(w http.ResponseWriter, r *http.Request) {
	h, err := s.heading(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	file, err := h.OpenReceived()
	if err != nil {
		if h.Received.Kept == "" || errors.Is(err, extracts.ErrFreed) {
			err = errors.Join(errNoPage, err)
		}
		s.fail(w, err)
		return
	}
	defer file.Close()
	d := &download{to: w, name: h.Received.Name}
	_, err = io.Copy(d, file)
	s.finish(d, err)
}
