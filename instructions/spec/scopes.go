package spec

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/subtable"
)

// Scopes keeps the subtables of each call of a defined instruction apart from all others. A name belongs to the call
// in whose text it is written, so one that is passed as an argument stays the caller's.
type Scopes map[*diagnostic.Source]scope

type scope struct {
	prefix  string
	ownMain bool
}

// scopeEnd ends a prefix. No name holds it, as it is not UTF-8.
const scopeEnd = "\xff"

// Add gives a call subtables of its own and, if asked, an extract too.
func (s Scopes) Add(call *diagnostic.Source, ownMain bool) {
	s[call] = scope{strconv.Itoa(len(s)) + scopeEnd, ownMain}
}

// TableKey returns what [Binding.Tables] calls the table whose name is written at a place.
func (c *Context) TableKey(at Position, name string) string {
	for source := at.Source; source != nil; source = source.Call.Source {
		if s, ok := c.binding.Scopes[source]; ok && (s.ownMain || name != subtable.Main) {
			return s.prefix + name
		}
	}
	return name
}

// TableName returns the name that a script has for the table of a key.
func TableName(key string) string { return key[strings.Index(key, scopeEnd)+1:] }

// Subtables returns the names of those that can be read at a place, sorted.
func (c *Context) Subtables(at Position) (names []string) {
	for _, key := range c.binding.Tables.Names() {
		if name := TableName(key); name != subtable.Main && c.TableKey(at, name) == key {
			names = append(names, name)
		}
	}
	return names
}
