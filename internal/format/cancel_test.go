package format_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/input"
)

func TestOpeningStopsWithItsContext(t *testing.T) {
	for name, line := range map[string]string{"in.jsonl": "{\"a\":1}\n", "in.csv": "# a comment\n"} {
		ctx, cancel := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		go func() {
			for err := error(nil); err == nil; cancel() {
				_, err = io.WriteString(writer, strings.Repeat(line, 1000))
			}
		}()
		if _, err := format.OpenReaderContext(ctx, name, reader, format.Settings{}, engine.Limits{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: the error is %v", name, err)
		}
		_ = reader.Close()
	}
}

func TestALookaheadLastsAsLongAsAnyRun(t *testing.T) {
	var ahead input.Lookahead
	follow := func() (*engine.Run, context.CancelFunc) {
		ctx, cancel := context.WithCancel(t.Context())
		run := engine.NewRun(ctx, engine.Limits{})
		ahead.Follow(run)
		return run, cancel
	}
	pass := func(during func()) error {
		return ahead.Do(func(run *engine.Run) error {
			during()
			return run.Context().Err()
		})
	}
	first, cancelFirst := follow()
	second, cancelSecond := follow()
	if err := pass(cancelSecond); err != nil {
		t.Errorf("with the first run still going, the error is %v", err)
	}
	if err := pass(cancelFirst); !errors.Is(err, context.Canceled) {
		t.Errorf("with both runs cancelled, the error is %v", err)
	}
	first.Close()
	second.Close()
	if err := pass(func() {}); err != nil {
		t.Errorf("after both runs, the error is %v", err)
	}
}

func TestACancelledRunDoesNotSpoilTheNext(t *testing.T) {
	_, file := openText(t, "Name;Clicks;Cost\nx;1.200;1,5\ny;900;2\nTotal;2.100;3,5\n")
	for _, cancelled := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		run := engine.NewRun(ctx, engine.Limits{})
		var first string
		err := file.Stream().Each(run, func(b *engine.Batch) error {
			if cancelled {
				cancel()
			}
			clicks, err := b.Numbers(1, "Clicks")
			if err == nil {
				first = clicks[0].String()
			}
			return err
		})
		cancel()
		run.Close()
		if cancelled != (err != nil) || !cancelled && first != "1200" {
			t.Fatalf("a run with cancelled = %v read %q, with the error %v", cancelled, first, err)
		}
	}
}
