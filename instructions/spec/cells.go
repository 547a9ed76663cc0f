package spec

import (
	"errors"
	"unicode/utf8"

	"github.com/weft/weft/internal/engine"
)

// AddColumn and Filter are all that an instruction outside weft needs. Their functions get, for each row, the cells of
// the listed columns as they are spelled, and may keep them. They are called on several cores at once and in no set
// order, and their errors stop the run at that row.

// AddColumn returns the table with a new last column of text. The name is a pointer to its option.
func (c *Context) AddColumn(in *Node, name *string, columns []int, value func(cells []string) (string, error)) *Node {
	header := c.NewColumn(in.Header, c.At(name), engine.Field{Name: *name, Type: engine.TextType})
	return in.Map(header, func(b *engine.Batch) error {
		texts, err := eachRow(b, columns, func(cells []string) (string, error) {
			text, err := value(cells)
			if err == nil && !utf8.ValidString(text) {
				err = errors.New("the new cell is not UTF-8")
			}
			return text, err
		})
		if err == nil {
			b.Add(b.TextColumn(texts))
		}
		return err
	}).Reading(columns...)
}

// Filter returns the rows of the table that keep says to.
func (c *Context) Filter(in *Node, columns []int, keep func(cells []string) (bool, error)) *Node {
	return in.Map(in.Header, func(b *engine.Batch) error {
		flags, err := eachRow(b, columns, keep)
		if err == nil {
			b.Filter(flags, true)
		}
		return err
	}).Reading(columns...)
}

func eachRow[T any](b *engine.Batch, columns []int, f func(cells []string) (T, error)) ([]T, error) {
	picked := *b
	picked.Pick(columns)
	results := engine.Make[T](b.Arena, b.Len)
	for row, cells := range picked.Rows() {
		var err error
		if results[row], err = f(cells); err != nil {
			return nil, b.RowError(row, err)
		}
	}
	return results, nil
}
