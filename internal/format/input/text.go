package input

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Opener starts a new pass over some text.
type Opener func() (io.ReadCloser, error)

// Text returns bytes as UTF-8 without a byte-order mark. A mark overrides the encoding; with neither, the bytes
// are passed on as they are, to be validated where their lines are known. Closing the result closes raw.
func Text(raw io.ReadCloser, given encoding.Encoding) (io.ReadCloser, error) {
	start := make([]byte, len(utf8Mark))
	n, _, err := Fill(raw, start)
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	start, from := cutMark(start[:n], given)
	if plain, ok := raw.(plainText); ok && from == nil {
		mark := int64(n - len(start))
		return plainText{io.NewSectionReader(plain, mark, plain.Size()-mark)}, nil
	}
	text := io.MultiReader(bytes.NewReader(start), raw)
	if from == nil {
		return readCloser{text, raw}, nil
	}
	return ReadAhead(readCloser{decoded(Buffered(text), from), raw}), nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// Buffered saves a decoder that reads in small pieces a system call for each.
func Buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

const utf8Mark = "\xef\xbb\xbf"

func cutMark(start []byte, given encoding.Encoding) ([]byte, encoding.Encoding) {
	switch {
	case string(start) == utf8Mark:
		return nil, nil
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}):
		return start[2:], unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(start, []byte{0xfe, 0xff}):
		return start[2:], unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return start, given
}

// Undecodable stands in the text for bytes that mean nothing in their encoding. It is not UTF-8, so it is reported
// with its line.
const Undecodable = 0xfe

const replacement = "\uFFFD"

// decoded returns text in another encoding as UTF-8.
func decoded(text io.Reader, from encoding.Encoding) io.Reader {
	var decoder transform.Transformer = from.NewDecoder()
	if name, _ := htmlindex.Name(from); name == "utf-16le" {
		decoder = quickUTF16{decoder}
	}
	written, _ := from.NewEncoder().Bytes([]byte(replacement))
	return transform.NewReader(text, strict{decoder, written})
}

// strict does not let a decoder replace bad bytes silently.
type strict struct {
	transform.Transformer
	written []byte // the replacement character in the encoding, if it has one
}

func (s strict) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = s.Transformer.Transform(dst, src, atEOF)
	text := dst[:nDst]
	first := bytes.Index(text, []byte(replacement))
	if first >= 0 && (len(s.written) == 0 || bytes.Count(text, []byte(replacement)) > bytes.Count(src[:nSrc], s.written)) {
		text[first] = Undecodable
	}
	return nDst, nSrc, err
}

// quickUTF16 copies ASCII four characters at a time, and leaves all else to a decoder of UTF-16LE. Ad platforms export
// that, and the decoder alone would take most of the time of a run.
type quickUTF16 struct{ transform.Transformer }

func (q quickUTF16) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const ascii = 0x007f007f007f007f
	const stretch = 32 // bytes that are left to the decoder at a time
	for {
		for ; nSrc+8 <= len(src) && nDst+4 <= len(dst); nSrc, nDst = nSrc+8, nDst+4 {
			units := binary.LittleEndian.Uint64(src[nSrc:])
			if units&^ascii != 0 {
				break
			}
			units |= units >> 8
			binary.LittleEndian.PutUint32(dst[nDst:], uint32(units&0xffff|units>>16&0xffff0000))
		}
		end := min(nSrc+stretch, len(src))
		last := end == len(src)
		wrote, read, err := q.Transformer.Transform(dst[nDst:], src[nSrc:end], atEOF && last)
		nDst, nSrc = nDst+wrote, nSrc+read
		if last || read == 0 || err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return nDst, nSrc, err
		}
	}
}
