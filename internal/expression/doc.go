// Package expression checks and evaluates the values in a script, such as {Spend} * 1.19.
//
// Package syntax gives a tree. [Bind] walks it once, with the table's header: it settles the type of every
// part, says how each cell is to be read, works out whatever names no column, and reports every error. What is left
// is a [Program]: nested functions that each take a whole batch and return a column of values.
//
// Three rules hold throughout:
//
//   - The zero value of every type stands for an empty cell.
//   - A row that fails gives an empty value and leaves its error in the frame. The earliest row's error is the one
//     reported, so the message does not depend on where batches end.
//   - A side of and, or, ?:, ?? or try is evaluated only on the rows that need it.
//
// Functions such as filter work a value out for each item of a list; predicate.go says how.
//
// To add a function, write it for one row and give it an entry in its family, in a functions_*.go file. The type form
// says which Go types it may take and give.
package expression
