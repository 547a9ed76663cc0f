// Package join is the join instruction. Every kind of join is one hash join, with the right side as the build side.
//
// # Algorithm
//
//  1. Choose a strategy (strategy.go). If the left side is much the smaller, its keys are read first. They make a
//     filter for the right rows, and tell which stored blocks of the right side need not be read (narrow.go).
//  2. Build (right.go). The right rows go into a spill buffer, each with the hash of its key. Package matching decides
//     which keys are equal. Its hash ignores letter case and the like, so keys that almost match collide, and are
//     found at no further cost (nearmiss.go).
//  3. Index (index.go). A hash table points to the first row of each key, and the key's rows are chained in order.
//     For an interval join, each key's intervals are then sorted, or put in a tree if they are many (intervals.go).
//  4. Probe (probe.go). The left side streams past the index on every core. A batch's pairs are passed on in pieces
//     of bounded size (pieces.go), and each right row or key that is used is marked.
//  5. Finish (result.go). A right or outer join adds the right rows that have no mark.
//
// If the right side does not fit in memory, both sides are partitioned by hash, steps 3 to 5 run on one pair of parts
// at a time, and the results are sorted back into the left's order (spill.go). If it is a chain's right sides
// together that do not fit, the chain runs in stages (stage.go).
//
// Where the plan lets the result come out of order, step 1 also indexes the left side, and step 2 joins most right rows
// at once instead of holding them (stream.go).
//
// Around that, guards.go enforces relation and max_rows, tally.go counts for the report, and prorata.go splits the
// metrics of repeated rows.
//
// # Invariants
//
//   - Rows come in left order, each with its matches in right order, and unmatched right rows come last. That never
//     depends on the strategy, the memory budget or the number of cores. A result that is out of order has positions
//     that say the same.
//   - Equal keys and their near misses have one hash, and so meet in one part of a spill.
//   - Of the rows that fail one check, the error names the first, whichever part of a spill it is in.
//   - The index does not change during the probe, except for the marks, which are atomic.
//   - A join that could multiply rows past max_rows is counted before any row of it is made.
package join
