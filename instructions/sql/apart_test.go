//go:build cgo

package sql_test

import (
	"testing"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts/table"
)

func TestQueryNeverKeepsDaysApart(t *testing.T) {
	for _, source := range []string{`sql("FROM main")`, `sql("FROM main", into = "unread")`} {
		p, err := dsl.Bind([]*dsl.Script{dsl.Parse("s", source)}, table.NewHeader("Day"), dsl.Env{})
		if err != nil {
			t.Fatal(err)
		}
		if _, apart := p.KeepsApart("Day"); apart {
			t.Errorf("%s passes", source)
		}
	}
}
