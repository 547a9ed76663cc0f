package summary

import (
	"testing"

	"github.com/weft/weft/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }
