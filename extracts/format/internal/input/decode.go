package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

// decoded returns text in another encoding as UTF-8.
func decoded(text io.Reader, from encoding.Encoding) io.Reader {
	var decoder transform.Transformer
	switch name, _ := htmlindex.Name(from); name {
	case "utf-16le":
		decoder = wide{from.NewDecoder(), 0}
	case "utf-16be":
		decoder = wide{from.NewDecoder(), 8}
	default:
		decoder = strict{from.NewDecoder()}
	}
	return transform.NewReader(text, decoder)
}

// Undecodable stands in the text for bytes that mean nothing in their encoding. It is not UTF-8, so it is reported
// with its line.
const Undecodable = 0xfe

// strict does not let a decoder replace bad bytes silently.
type strict struct{ transform.Transformer }

func (s strict) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = s.Transformer.Transform(dst, src, atEOF)
	if i := bytes.Index(dst[:nDst], []byte(string(utf8.RuneError))); i >= 0 {
		dst[i] = Undecodable
	}
	return nDst, nSrc, err
}

// wide speeds up a decoder of UTF-16, which ad platforms export, by copying ASCII four characters at a time.
type wide struct {
	transform.Transformer
	shift uint // of the low byte in a unit that is read as little-endian
}

func (w wide) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const stretch = 32 // bytes that are left to the decoder at a time
	ascii := uint64(0x007f007f007f007f) << w.shift
	for {
		for ; nSrc+8 <= len(src) && nDst+4 <= len(dst); nSrc, nDst = nSrc+8, nDst+4 {
			units := binary.LittleEndian.Uint64(src[nSrc:])
			if units&^ascii != 0 {
				break
			}
			units >>= w.shift
			units |= units >> 8
			binary.LittleEndian.PutUint32(dst[nDst:], uint32(units&0xffff|units>>16&0xffff0000))
		}
		end := min(nSrc+stretch, len(src))
		last := end == len(src)
		wrote, read, err := w.Transformer.Transform(dst[nDst:], src[nSrc:end], atEOF && last)
		nDst, nSrc = nDst+wrote, nSrc+read
		if last && atEOF && err == nil && len(src)%2 == 1 {
			// The file was cut off in the middle of a character.
			dst[nDst-utf8.RuneLen(utf8.RuneError)] = Undecodable
		}
		if last || read == 0 || err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return nDst, nSrc, err
		}
	}
}
