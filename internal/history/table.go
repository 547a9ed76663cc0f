package history

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
)

// Table is some extracts, laid over each other.
type Table struct {
	State
	Rule  Rule
	Files Files
	// Gaps lists the gaps over older rows that [Table.Lay] has met.
	Gaps []Gap
}

// State is all that a table needs to go on with more layers.
type State struct {
	Layers int
	// Headers has the distinct headers of the layers, oldest first.
	Headers []engine.Header
	Pieces  []Piece
	// Respelled is set if [Part.Respelled] was in any layer.
	Respelled bool
}

// Piece is the rows of a part that still hold. Its Rows and Groups count only those.
type Piece struct {
	Part
	// Extract is the number of the part's extract, and Layer the position of that.
	Extract, Layer int
	// Header is a position in [State.Headers].
	Header int
	// Position and FirstRow are how many parts and rows the extract has before this one.
	Position int
	FirstRow int64
	// Narrowed says that some of the part's groups are replaced. Replaced has a bit for each row that a key replaced.
	Narrowed bool
	Replaced *big.Int
}

// Files has the parts of a table's extracts.
type Files interface {
	// Read calls [Part.Decode] on the file of a piece, and explains what goes wrong.
	Read(a *engine.Arena, p *Piece) (notes, csv []byte, err error)
	// Name returns what messages call an extract.
	Name(extract int) string
}

// AddHeader makes a header known, and returns its position.
func (s *State) AddHeader(header engine.Header) int {
	at := slices.IndexFunc(s.Headers, func(known engine.Header) bool { return slices.Equal(known, header) })
	if at < 0 {
		at, s.Headers = len(s.Headers), append(s.Headers, header)
	}
	return at
}

// Header returns the columns of all layers, in order of first appearance.
func (s *State) Header() engine.Header {
	header, _ := s.merged()
	return header
}

// merged returns the header, and where the columns of each of the Headers are in it.
func (s *State) merged() (all engine.Header, positions [][]int) {
	all, positions = engine.Header{}, make([][]int, len(s.Headers))
	for i, header := range s.Headers {
		all, positions[i] = engine.MergeHeader(all, header)
	}
	return all, positions
}

// WithOrigin adds the column that has each row's extract.
func WithOrigin(header engine.Header) engine.Header {
	return header.With(engine.Field{Name: "Extract", Type: engine.TextType}).Unique()
}

// Rows returns the rows of some of the table's pieces. With origin, a last column has each row's extract.
func (t *Table) Rows(pieces []Piece, origin bool) engine.Rows {
	header, positions := t.merged()
	rows := engine.Rows{Header: header, Repeatable: true}
	if origin {
		rows.Header = WithOrigin(header)
	}
	for i := range pieces {
		rows.Bytes += int64(pieces[i].Bytes)
	}
	rows.Each = func(run *engine.Run, visit engine.Visit) error {
		run.StartStacking()
		return run.ProduceN(visit, len(pieces), func(a *engine.Arena, i int) (*engine.Batch, error) {
			p := &pieces[i]
			b, err := t.load(a, p)
			if err != nil {
				return nil, err
			}
			if err := t.narrow(b, p); err != nil {
				return nil, err
			}
			if own := positions[p.Header]; len(own) < len(header) || !slices.IsSorted(own) {
				b.Columns = b.Spread(b.Columns, own, len(header))
			}
			if origin {
				b.Add(b.ConstantColumn(t.Files.Name(p.Extract)))
			}
			return b, nil
		})
	}
	return rows
}

// Page returns up to count rows from offset on, and reads only their pieces.
func (t *Table) Page(run *engine.Run, offset int64, count int, origin bool) ([][]string, error) {
	read := func(pieces []Piece) engine.Rows { return t.Rows(pieces, origin) }
	return blocks.Page(run, t.Pieces, func(p Piece) int { return p.Rows }, read, offset, count)
}

// load returns all the rows of a piece's part, under the header of its extract.
func (t *Table) load(a *engine.Arena, p *Piece) (*engine.Batch, error) {
	notes, csv, err := t.Files.Read(a, p)
	if err != nil {
		return nil, err
	}
	const headerLines = 1
	name := t.Files.Name(p.Extract)
	b, err := parsePart(a, t.Headers[p.Header], notes, csv, name, headerLines+p.FirstRow+1)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return b, nil
}

// narrow drops the rows that have been replaced.
func (t *Table) narrow(b *engine.Batch, p *Piece) error {
	if !p.Narrowed && p.Replaced == nil {
		return nil
	}
	holds := engine.MakeDirty[bool](b.Arena, b.Len)
	if p.Replaced != nil {
		for row := range holds {
			holds[row] = p.Replaced.Bit(row) == 0
		}
	} else {
		keys, err := t.Rule.keysOf(b, t.Headers[p.Header])
		if err != nil {
			return err
		}
		for row, key := range keys.Forms {
			_, holds[row] = slices.BinarySearchFunc(p.Groups, key, compareGroup)
		}
	}
	b.Filter(holds, true)
	return nil
}

// Day is the pieces of one day. In a table that is not by day, all pieces are one day without a name.
type Day struct {
	Day  string
	Rows int64
	// Digest is the same for two days only if they have the same rows, which read alike.
	Digest string
	Pieces []Piece
}

// Days returns the days that have rows, in order.
func (s *State) Days() []Day {
	var days []Day
	for rest := s.Pieces; len(rest) > 0; {
		d, content := Day{Day: rest[0].Day}, []byte(nil)
		for _, p := range rest {
			if p.Day != d.Day {
				break
			}
			d.Rows, d.Pieces, content = d.Rows+int64(p.Rows), rest[:len(d.Pieces)+1], append(content, p.Digest...)
			if p.Replaced != nil {
				content = p.Replaced.Append(append(content, '-'), 32)
			}
			for i := 0; p.Narrowed && i < len(p.Groups); i++ {
				content = strconv.AppendQuote(content, p.Groups[i].Key)
			}
			content = append(content, '\n')
		}
		d.Digest = durable.DigestOf(content).XXH128
		days, rest = append(days, d), rest[len(d.Pieces):]
	}
	return days
}
