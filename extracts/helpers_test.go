package extracts_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5/osfs"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

const sample = "Key,Note\n1,one\n2,\"two\nlines\"\n3,three\n"

var noon = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

// unsynced returns a store whose files have no Sync, which makes tests with many commits quick.
func unsynced(dir string) *extracts.Store { return extracts.New(osfs.New(dir)) }

// must is for calls that only a broken test environment can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func csvStream(name, text string) engine.Rows {
	return must(format.OpenReader(name, strings.NewReader(text), format.Settings{})).Stream()
}

// commit is what a test stores. Only stream is required.
type commit struct {
	stream string
	// Entry gives the date, kind, status and tags. With a number, the commit is a revision.
	extracts.Entry
	rows   engine.Rows
	inputs []extracts.Input
	limits engine.Limits
}

func (c commit) to(store *extracts.Store) (*extracts.Manifest, error) {
	ctx := context.Background()
	writer, err := store.Lock(ctx, c.stream)
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	draft, err := writer.Begin(c.Number)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	draft.Date, draft.Scheduled, draft.Tags, draft.ScriptTags, draft.Inputs = c.Date, c.Scheduled, c.Tags, c.Tags, c.inputs
	incoming, err := draft.Receive(extracts.Received{Name: "report.csv"}, strings.NewReader(sample))
	if err == nil {
		err = incoming.Finish()
	}
	if err != nil {
		return nil, err
	}
	if c.rows.Each == nil {
		c.rows = csvStream("report.csv", sample)
	}
	run := engine.NewRun(ctx, c.limits)
	defer run.Close()
	if err := draft.Write(run, c.rows); err != nil {
		return nil, err
	}
	if c.Status == extracts.Failed {
		return &draft.Manifest, draft.Fail(ctx, io.ErrUnexpectedEOF)
	}
	return &draft.Manifest, draft.Commit(ctx)
}

func open(store *extracts.Store, stream string, number int) (*extracts.Extract, error) {
	view, err := store.View(stream)
	if err != nil {
		return nil, err
	}
	return view.Extract(number, 0)
}

func read(rows engine.Rows) (string, error) {
	run := engine.NewRun(context.Background(), engine.Limits{})
	defer run.Close()
	var text strings.Builder
	err := format.Write(run, &text, "csv", rows)
	return text.String(), err
}

func snapshot(store *extracts.Store, now time.Time, streams ...string) *extracts.Snapshot {
	s := (&extracts.Library{Store: store, Streams: streams}).Snapshot(streams)
	s.Date = now
	return s
}

func wantSound(t *testing.T, store *extracts.Store) {
	t.Helper()
	if result := verify(store); len(result.Problems) > 0 {
		t.Fatalf("verify: %v", result.Problems)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func verify(store *extracts.Store) *extracts.Verification {
	return must((&extracts.Library{Store: store}).Verify(context.Background()))
}
