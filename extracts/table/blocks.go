package table

// Blocks lets a join read only those parts of a stored stream that can hold its keys.
type Blocks struct {
	// Rows is the number of rows in all blocks.
	Rows int64
	// Ranges returns one range per block for a column, or nil if none are kept for it.
	Ranges func(column int) ([]KeyRange, error)
	// Only returns a stream of these blocks, which are in rising order.
	Only func(blocks []int) Stream
}

// KeyRange bounds the cells of one column in one block. The zero value bounds nothing.
type KeyRange struct {
	// Min and Max are opaque, and compare as bytes.
	Min []byte `json:"min,omitempty"`
	Max []byte `json:"max,omitempty"`
}
