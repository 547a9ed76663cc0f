// Package seeded makes a package's property tests draw the same cases on every run.
package seeded

import (
	"flag"
	"os"
	"testing"

	_ "pgregory.net/rapid" // declares the flag
)

// Main is the TestMain of such a package. Set RAPID_SEED or -rapid.seed for other cases, or to 0 for random ones.
func Main(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			panic(err)
		}
	}
	m.Run()
}
