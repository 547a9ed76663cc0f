package expression_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/instructions/expression"
)

func TestEveryFunctionsExample(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range expression.Functions() {
		if seen[f.Name] || !strings.Contains(strings.ToLower(f.Example), strings.ToLower(f.Name)) {
			t.Errorf("%s is declared twice, or its example does not use it", f.Name)
		}
		seen[f.Name] = true
		checkAll(t, []example{{f.Example, "", f.Result}})
	}
}
