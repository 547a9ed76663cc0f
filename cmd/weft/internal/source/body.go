package source

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
)

// gzippedOnce returns the .gz file in a response's body. "Content-Encoding: gzip" mostly describes the file itself,
// but some servers do compress it again, and only the content tells which.
func gzippedOnce(body io.Reader) io.Reader {
	buffered := bufio.NewReader(body)
	start, err := buffered.Peek(buffered.Size())
	if err != nil { // that is all of the body, and Peek has consumed the error that ended it
		buffered = bufio.NewReader(io.MultiReader(bytes.NewReader(start), readCloser{read: func([]byte) (int, error) { return 0, err }}))
	}
	var magic [2]byte
	if inner, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		_, _ = io.ReadFull(inner, magic[:])
	}
	if magic == [2]byte{0x1f, 0x8b} {
		inner, _ := gzip.NewReader(buffered) // the same header has just been read
		return inner
	}
	return buffered
}

// endsByClosing reports whether nothing but the end of the connection marks the end of a response, so that a broken
// connection looks like a whole file.
func endsByClosing(r *http.Response) bool {
	return r.ProtoMajor == 1 && r.ContentLength < 0 && len(r.TransferEncoding) == 0 && !r.Uncompressed
}

// wholeLines fails at the end of a text whose last line has no line end.
type wholeLines struct {
	io.Reader
	midLine bool
}

func (w *wholeLines) Read(data []byte) (int, error) {
	n, err := w.Reader.Read(data)
	if text := bytes.TrimRight(data[:n], "\x00"); len(text) > 0 { // in UTF-16, a zero follows the line end
		w.midLine = !bytes.ContainsAny(text[len(text)-1:], "\r\n")
	}
	if err == io.EOF && w.midLine { //nolint:errorlint // a reader's end is never wrapped
		err = errors.New("the download is cut off: the connection closed in the middle of a line; " +
			"if the file is whole, the server must send its length or a last line end")
	}
	return n, err
}
