package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/scalar"
)

// Part describes some consecutive rows of an extract, which are stored as a file of their own.
type Part struct {
	Day string `json:"day,omitempty"`
	// Digest names the file. It is empty, and there is no file, for a day on which a computed stream has no rows.
	Digest string `json:"digest,omitempty"`
	Rows   int    `json:"rows"`
	// Bytes is the size of its CSV.
	Bytes int `json:"bytes,omitempty"`
	// DateOrder is how its days read, if they start with a day or a month.
	DateOrder string `json:"date_order,omitempty"`

	// Groups has the rows of each value of [Layout.Within], sorted.
	Groups []Group `json:"groups,omitempty"`
	// Least and Greatest bound its [Layout.Keys]. Respelled says that some key compares as another text than its own.
	Least     string `json:"least,omitempty"`
	Greatest  string `json:"greatest,omitempty"`
	Respelled bool   `json:"respelled,omitempty"`

	// From is, in a computed stream, the fingerprint of all that the day was worked out from.
	From string `json:"from,omitempty"`
}

// Group is the rows of a part that have one value of [Layout.Within].
type Group struct {
	Key  string `json:"key"`
	Rows int    `json:"rows"`
	// GapIn is an extract with a gap on this day, which may or may not mean that the rows are gone.
	GapIn int `json:"-"`
}

// compareKeys puts shorter keys first, so that serial numbers are in order and parts have narrow ranges.
func compareKeys(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// A part's file is CSV with a header, compressed with zstd. If some cells need their notation to be read, it starts
// with a frame that zstd skips, which holds the notations as JSON.
const (
	skippableFrame = 0x184D2A50
	frameHeader    = 8
)

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(64<<10))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(4<<30))
		return d
	})
)

// Compress appends data as zstd frames, each with a checksum.
func Compress(dst, data []byte) []byte {
	// Frames of one block skip the encoder's bookkeeping, and come out no larger for rows.
	const frameBytes = 64 << 10
	for frame := range slices.Chunk(data, frameBytes) {
		dst = encoder().EncodeAll(frame, dst)
	}
	return dst
}

// Decompress is the reverse of [Compress].
func Decompress(dst, frames []byte) ([]byte, error) { return decoder().DecodeAll(frames, dst) }

func digestOf(notes, csv []byte) string {
	if len(notes) == 0 {
		return durable.DigestOf(csv).XXH128
	}
	return durable.DigestOf(append([]byte(durable.DigestOf(csv).XXH128), notes...)).XXH128
}

func encodePart(a *engine.Arena, notes, csv []byte) []byte {
	file := a.Bytes(frameHeader + len(notes) + len(csv)/2)[:0]
	if len(notes) > 0 {
		file = binary.LittleEndian.AppendUint32(file, skippableFrame)
		file = append(binary.LittleEndian.AppendUint32(file, uint32(len(notes))), notes...)
	}
	return Compress(file, csv)
}

// ErrChecksum says that a part's file is not what was written.
var ErrChecksum = errors.New(durable.ChecksumDiffers)

// Decode returns the notes and the CSV in a part's file, or [ErrChecksum].
func (p *Part) Decode(a *engine.Arena, file *io.SectionReader) (notes, csv []byte, err error) {
	data := a.Bytes(int(file.Size()))
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, nil, err
	}
	if len(data) >= frameHeader && binary.LittleEndian.Uint32(data) == skippableFrame {
		end := min(frameHeader+int(binary.LittleEndian.Uint32(data[4:])), len(data))
		notes, data = data[frameHeader:end], data[end:]
	}
	const slack = 64 // lets the decoder copy whole words
	if csv, err = Decompress(a.Bytes(p.Bytes + slack)[:0], data); err != nil || digestOf(notes, csv) != p.Digest {
		return nil, nil, ErrChecksum
	}
	return notes, csv, nil
}

// parsePart returns the rows of a part, which errors will place in name from firstLine on.
func parsePart(a *engine.Arena, header engine.Header, notes, csv []byte, name string, firstLine int64) (*engine.Batch, error) {
	b, err := delimited.ParseBlock(a, bytes.TrimPrefix(csv, blocks.HeaderLine(header)), len(header))
	if err != nil {
		return nil, err
	}
	var written blocks.NotationRuns
	if len(notes) > 0 {
		if err := json.Unmarshal(notes, &written); err != nil {
			return nil, err
		}
	}
	source := &engine.Source{Name: name, Notations: make([]*scalar.Notation, len(header))}
	for c := range header {
		if source.Notations[c] = scalar.PlainNotation; len(written[c]) > 0 {
			source.Notations[c] = written[c][0].Notation.Live()
		}
	}
	b.From(source, firstLine)
	for c, runs := range written {
		if len(runs) > 1 {
			ofRow := engine.MakeDirty[*scalar.Notation](a, b.Len)[:0]
			for _, run := range runs {
				live := run.Notation.Live()
				for range run.Rows {
					ofRow = append(ofRow, live)
				}
			}
			b.Columns[c] = b.WithNotations(b.Columns[c], func(row int) *scalar.Notation { return ofRow[row] })
		}
	}
	return b, nil
}
