package jsonrows

import (
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/scalar"
)

// EncodeLines returns how to write one object on each line.
func EncodeLines(header engine.Header) output.Text {
	return output.Text{Rows: encoder(header, "", "\n")}
}

// EncodeArray returns how to write one array of objects.
func EncodeArray(header engine.Header) output.Text {
	encode := encoder(header, ",\n", "")
	var started atomic.Bool
	var turn engine.Turn
	return output.Text{Start: []byte("["), End: []byte("\n]\n"), Rows: func(b *engine.Batch) ([]byte, error) {
		text, err := encode(b)
		if err != nil || started.Load() {
			return text, err
		}
		err = turn.Do(b, func() error {
			if !started.Swap(true) {
				text = text[len(","):]
			}
			return nil
		})
		return text, err
	}}
}

// encoder writes empty cells as null, numbers and booleans of typed columns bare, and all else as strings.
func encoder(header engine.Header, before, after string) output.Encoder {
	names, rowSize := make([]string, len(header)), len(after)+len("}")
	for i, field := range header {
		lead := ","
		if i == 0 {
			lead = before + "{"
		}
		name, _ := jsontext.AppendQuote([]byte(lead), field.Name)
		names[i] = string(name) + ":"
		rowSize += len(names[i]) + len("null")
	}
	return func(b *engine.Batch) (_ []byte, err error) {
		columns, types := engine.MakeDirty[[]string](b.Arena, len(header)), make([]engine.Type, len(header))
		size := b.Len * rowSize
		for c := range columns {
			columns[c], types[c] = b.Texts(c), output.TypeOf(header[c])
			for _, cell := range columns[c] {
				size += len(cell)
			}
		}
		text := b.Arena.Bytes(size + size/8)[:0]
		for row := range b.Len {
			for c, cells := range columns {
				text = append(text, names[c]...)
				switch cell := cells[row]; {
				case cell == "":
					text = append(text, "null"...)
				case types[c] != engine.Untyped && isLiteral(cell, types[c]):
					text = append(text, cell...)
				case !needsEscapes(cell):
					text = append(append(append(text, '"'), cell...), '"')
				default:
					if text, err = jsontext.AppendQuote(text, cell); err != nil {
						return nil, b.CellError(row, c, header[c].Name, err)
					}
				}
			}
			text = append(append(text, '}'), after...)
		}
		return text, nil
	}
}

func needsEscapes(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; c < ' ' || c == '"' || c == '\\' {
			return true
		}
	}
	return false
}

func isLiteral(cell string, t engine.Type) bool {
	if t == engine.BoolType {
		return cell == "true" || cell == "false"
	}
	if t != engine.NumberType {
		return false
	}
	_, plain := numeral.Measure(cell)
	return plain || (cell[0] == '-' || scalar.IsDigit(cell[0])) && jsontext.Value(cell).IsValid()
}
