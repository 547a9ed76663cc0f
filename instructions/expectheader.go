package instructions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

var expectheaderSpec = spec.Spec{
	Name:    "expectheader",
	Summary: "Stops unless the header is exactly this.",
	Details: "Spelling and order both count. The error shows the difference, and comes before a row is read.",
	Leading: 1,
	Example: spec.Example{
		Script: `expectheader(["Campaign", "Clicks"])`,
		Input:  "Campaign,Clicks\nBrand,25\n",
		Want:   "Campaign,Clicks\nBrand,25\n",
	},
	New: func() spec.Options { return &expectheaderOptions{} },
}

type expectheaderOptions struct {
	Columns []string `option:"columns,required" help:"The names of all columns, in order."`
}

func (o *expectheaderOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	if names := in.Header.Names(); !slices.Equal(names, o.Columns) {
		c.Errorf(c.At(&o.Columns), "the header is not as expected: %s; correct the input or this list",
			headerDifference(names, o.Columns))
	}
	return in
}

func headerDifference(got, want []string) string {
	var differences []string
	if missing := namesNotIn(got, want); len(missing) > 0 {
		differences = append(differences, "it lacks "+phrase.QuoteAll(missing, "and"))
	}
	if extra := namesNotIn(want, got); len(extra) > 0 {
		differences = append(differences, "it also has "+phrase.QuoteAll(extra, "and"))
	}
	if len(differences) > 0 {
		return strings.Join(differences, ", and ")
	}
	for i, name := range got {
		if name != want[i] {
			return fmt.Sprintf("%s stands where %s should", phrase.Quote(name), phrase.Quote(want[i]))
		}
	}
	return fmt.Sprintf("%s is listed twice", phrase.Quote(want[len(got)]))
}

func namesNotIn(known, names []string) []string {
	has := make(map[string]bool, len(known))
	for _, name := range known {
		has[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has[name] })
}
