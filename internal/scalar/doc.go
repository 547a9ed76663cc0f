// Package scalar reads and writes the values that a cell can spell: exact decimal numbers, dates and booleans.
//
// The parsers take numbers and dates as people write them, and never guess. A text that can be read in two ways, such
// as 1.234 or 01/05/2026, gives [ErrAmbiguous] until the caller supplies the answer of the cell's [Notation]. The package
// also says how values are ordered (natural.go) and which spellings of a key are alike (spelling.go).
package scalar
