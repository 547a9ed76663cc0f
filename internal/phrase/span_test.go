package phrase_test

import (
	"testing"
	"time"

	"github.com/weft/weft/internal/phrase"
)

func TestSpan(t *testing.T) {
	for _, text := range []string{"36h", "1h30m", "10m", "45s", "1h0m5s", "20h10m"} {
		span, err := time.ParseDuration(text)
		if got := phrase.Span(span); err != nil || got != text {
			t.Errorf("got %s and %v, want %s", got, err, text)
		}
	}
}
