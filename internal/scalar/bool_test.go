package scalar

import (
	"errors"
	"testing"
)

func TestParseBool(t *testing.T) {
	for text, want := range map[string]bool{
		"true": true, "YES": true, "1": true, "False": false, "no": false, "0": false, "": false,
	} {
		if got, err := ParseBool(text); got != want || err != nil {
			t.Errorf("ParseBool(%q) = %t, %v", text, got, err)
		}
	}
	if _, err := ParseBool("2"); !errors.Is(err, ErrNotBool) {
		t.Errorf("ParseBool(2): %v", err)
	}
}
