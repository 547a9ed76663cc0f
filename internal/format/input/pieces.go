package input

import (
	"context"
	"errors"
	"io"
)

// plainText is text that can be read in any order, such as a file in UTF-8.
type plainText struct{ *io.SectionReader }

func (plainText) Close() error { return nil }

// Pieces hands out consecutive pieces of a text, each with some of the bytes before it.
type Pieces struct {
	plain  *io.SectionReader
	stream io.Reader // if plain is nil
	recent []byte    // the end of the stream's latest piece

	start, next, limit int64
}

// Piece is a stretch of text. It has its bytes once [Piece.Read] has been called.
type Piece struct {
	Data []byte
	// Offset is that of Data in the text. The first Overlap bytes were also in the pieces before.
	Offset  int64
	Overlap int
	Last    bool

	err    error
	unread *io.SectionReader
}

// NewPieces returns the pieces from one offset of a new pass up to another, or to the text's end.
func NewPieces(ctx context.Context, text io.ReadCloser, start, limit int64) (*Pieces, error) {
	p := &Pieces{start: start, next: start, limit: limit}
	if plain, ok := text.(plainText); ok {
		p.plain, p.limit = plain.SectionReader, min(limit, plain.Size())
		return p, nil
	}
	p.stream = io.LimitReader(Until(ctx, text), limit)
	_, err := io.CopyN(io.Discard, p.stream, start)
	return p, err
}

// Claim takes the next piece, which fills room unless it is the last. Only a text that must be read in order is read
// here. The overlap must not shrink from one call to the next.
func (p *Pieces) Claim(room []byte, overlap int) (piece Piece) {
	size := len(room) - overlap
	if p.plain != nil {
		piece.Overlap, size = int(min(int64(overlap), p.next-p.start)), int(min(int64(size), p.limit-p.next))
		piece.Last, piece.unread = p.next+int64(size) == p.limit, p.plain
	} else {
		piece.Overlap = copy(room[:overlap], p.recent)
		size, piece.Last, piece.err = Fill(p.stream, room[piece.Overlap:][:size])
		piece.Last = piece.Last || piece.err != nil
		p.recent = append(p.recent[:0], room[max(piece.Overlap+size-overlap, 0):piece.Overlap+size]...)
	}
	piece.Data, piece.Offset = room[:piece.Overlap+size], p.next-int64(piece.Overlap)
	p.next += int64(size)
	return piece
}

// Read fills the piece. Several may be read at once.
func (p *Piece) Read() error {
	if p.unread == nil {
		return p.err
	}
	n, err := p.unread.ReadAt(p.Data, p.Offset)
	switch {
	case n == len(p.Data):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}
