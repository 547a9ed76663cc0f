package input

import (
	"bufio"
	"io"
	"sync"
)

// Produced returns what produce writes, and then its error. Closing the result fails any further write, and waits for
// produce to return.
func Produced(produce func(*bufio.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	p := &produced{PipeReader: r}
	p.running.Go(func() {
		buffered := bufio.NewWriterSize(w, 256<<10)
		err := produce(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		w.CloseWithError(err)
	})
	return p
}

type produced struct {
	*io.PipeReader
	running sync.WaitGroup
}

func (p *produced) Close() error {
	defer p.running.Wait()
	return p.PipeReader.Close()
}
