package output

import (
	"cmp"
	"io"

	"github.com/weft/weft/internal/engine"
)

// Text is how to write one table in a format that is text.
type Text struct {
	Start, End []byte
	Rows       Encoder
}

// Packer appends compressed text to dst, as a piece that may follow others.
type Packer func(dst, text []byte) ([]byte, error)

// Write writes rows, compressed if pack is not nil.
func (t Text) Write(run *engine.Run, w io.Writer, s engine.Rows, pack Packer) error {
	encode := t.Rows
	if pack != nil {
		encode = func(b *engine.Batch) ([]byte, error) {
			text, err := t.Rows(b)
			if err != nil {
				return nil, err
			}
			return pack(b.Arena.Bytes(len(text))[:0], text)
		}
	}
	put := func(text []byte) (err error) {
		if pack != nil {
			if text, err = pack(nil, text); err != nil {
				return err
			}
		}
		_, err = w.Write(text)
		return err
	}
	if err := put(t.Start); err != nil {
		return err
	}
	if err := Ordered(run, w, s, encode); err != nil || t.End == nil {
		return err
	}
	return put(t.End)
}

// TypeOf returns the type to store a column in, provided that its cells are in that type's plain form.
func TypeOf(field engine.Field) engine.Type { return cmp.Or(field.Type, field.Native) }
