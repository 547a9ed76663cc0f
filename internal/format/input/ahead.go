package input

import "io"

const (
	aheadPieces    = 8
	aheadPieceSize = 256 << 10
)

// ReadAhead returns the same bytes, read by a goroutine of its own. A decoder is serial work, and would otherwise
// stand still whenever no worker is asking for a chunk.
func ReadAhead(r io.ReadCloser) io.ReadCloser { return &aheadReader{r: r} }

type aheadReader struct {
	r      io.ReadCloser
	direct int // a pass that only looks for the header never needs the goroutine

	filled  chan aheadPiece
	spare   chan []byte
	current aheadPiece
	used    int
}

type aheadPiece struct {
	data []byte
	err  error // what follows the data
}

func (a *aheadReader) Read(into []byte) (int, error) {
	if a.direct < aheadPieceSize {
		n, err := a.r.Read(into)
		a.direct += n
		return n, err
	}
	if a.filled == nil {
		a.start()
	}
	for a.used == len(a.current.data) {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.spare <- a.current.data
		a.current, a.used = <-a.filled, 0
	}
	n := copy(into, a.current.data[a.used:])
	a.used += n
	return n, nil
}

func (a *aheadReader) start() {
	a.filled, a.spare = make(chan aheadPiece, aheadPieces), make(chan []byte, aheadPieces)
	for range aheadPieces {
		a.spare <- make([]byte, aheadPieceSize)
	}
	go a.fill()
	a.current = <-a.filled
}

func (a *aheadReader) fill() {
	defer a.r.Close()
	for room := range a.spare {
		n, end, err := Fill(a.r, room)
		if end {
			err = io.EOF
		}
		a.filled <- aheadPiece{room[:n], err}
		if err != nil {
			return
		}
	}
}

// Close does not wait for the goroutine, which may be waiting for a pipe.
func (a *aheadReader) Close() error {
	if a.filled == nil {
		return a.r.Close()
	}
	close(a.spare)
	return nil
}
