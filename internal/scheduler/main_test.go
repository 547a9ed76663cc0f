package scheduler

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests. Pass -rapid.seed for other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
