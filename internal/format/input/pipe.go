package input

import (
	"io"
	"sync"
)

// pipe is bytes that arrive only once. It keeps them, so that every pass can start from the first.
type pipe struct {
	kept Spool

	mu    sync.Mutex
	r     io.Reader
	ended error // what r last said, unless it has more
}

// pipePass reads what has been kept, and then takes more from the pipe.
type pipePass struct {
	*pipe
	offset int64
}

func (p *pipePass) Read(into []byte) (n int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if behind := p.kept.Size() - p.offset; behind > 0 {
		n, err = p.kept.ReadAt(into[:min(behind, int64(len(into)))], p.offset)
	} else {
		n, err = p.pull(into)
	}
	p.offset += int64(n)
	return n, err
}

func (p *pipe) pull(into []byte) (n int, err error) {
	if p.ended == nil {
		n, p.ended = p.r.Read(into)
		// A full disk matters only if these bytes are wanted again.
		_, _ = p.kept.Append(into[:n])
	}
	return n, p.ended
}
