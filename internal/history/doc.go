// Package history lays a stream's extracts over each other, so that pulls which restate make one table.
//
// # Algorithm
//
// [Split] cuts an extract into parts: about a megabyte of rows each, all of one day if the history is by day. A part is
// named by the digest of its content, so a day that a pull repeats is the part that is already there.
//
// A [Table] is a list of pieces, each a part and a note of which of its rows still hold. [Table.Lay] adds the next
// extract: it removes or narrows the pieces that the extract replaces, and adds the extract's own. By day, that reads no
// row. By key, it reads the new parts and those older ones whose range of keys holds a new key. No part is ever rewritten.
//
// # Invariants
//
//   - Parts depend only on the rows, their notations and the [Layout]: not on batches, cores or memory.
//   - A table depends only on its layers and their order. So one that was saved can be taken up with later layers.
//   - Pieces are in the order of the history's rows: by day, then by layer, then as the layer has them.
package history
