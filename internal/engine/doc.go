// Package engine is weft's engine: cells, batches of rows, and the workers that take them through a script.
//
// A [Rows] is lazy. When it runs, each core claims a piece of the source and takes it, as a [Batch], through
// every step while it is in cache. A step is plain column logic: it reads columns as slices of text, numbers or
// dates, and then adds, drops or reorders columns and rows. A [Column] is only a view, so cells that no step reads
// are never parsed, and are written out as the bytes they came in.
//
// Three invariants hold throughout:
//
//   - Every cell is valid UTF-8, kept in minimal CSV encoding. Equal cells are therefore equal bytes.
//   - A batch, and every slice and string that comes from it, is valid only until the step returns. Its memory
//     belongs to the worker's [Arena]. Clone what you keep, or put the rows in a buffer (package spill).
//   - Results and errors are the same on any number of cores and under any memory budget.
package engine
