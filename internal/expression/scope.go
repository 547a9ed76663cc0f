package expression

import (
	"time"

	"github.com/weft/weft/internal/engine"
)

// Scope is what an expression can see besides its row.
type Scope struct {
	Params map[string]string
	Meta   Meta
	// OnMeta, if set, is called when a formula that reads a field of Meta other than Stream is bound.
	OnMeta func()
	// Zone is the time zone of times that give no offset.
	Zone *time.Location
	// Functions are those that a Go program adds, by name. A built-in function of the same name goes first.
	Functions map[string]Function
	// Defined lists the functions that the script defines. Their calls are written out before an expression
	// is bound, so it serves only for suggestions.
	Defined []string
	// AnyParam says that the parameters are not known, so that none is missing.
	AnyParam bool
	// Columns finds columns by name. It may be nil.
	Columns engine.Finder
}

// Function is a function from texts to a text, added by a Go program.
type Function struct {
	// Arguments is how many it takes.
	Arguments int
	// Call gets each argument as it prints, and may keep them. It runs on several cores at once, and must give the
	// same result for the same arguments: with constant ones it is called once, when the script is checked. If the
	// result is read as a number, its decimal mark is a point.
	Call func(args []string) (string, error)
}

// Meta describes the extract that a script runs on.
type Meta struct {
	Stream    string
	Extract   int
	Date      time.Time
	Scheduled bool
	Tags      []string
	Source    string
	// From is the stream that the input comes from, if the extract is computed. Formulas do not see it.
	From string
}
