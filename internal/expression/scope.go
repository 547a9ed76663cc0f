package expression

import (
	"cmp"
	"time"
)

// Scope is what an expression can see besides its row. A nil Scope is an empty one.
type Scope struct {
	Params map[string]string
	Meta   Meta
	// Zone is the time zone of times that give no offset. The default is UTC.
	Zone *time.Location
}

// Meta describes the extract that a script runs on.
type Meta struct {
	Stream    string
	Extract   int
	Date      time.Time
	Scheduled bool
	Tags      []string
	Source    string
}

func (s *Scope) withDefaults() Scope {
	scope := *cmp.Or(s, &Scope{})
	scope.Zone = cmp.Or(scope.Zone, time.UTC)
	return scope
}
