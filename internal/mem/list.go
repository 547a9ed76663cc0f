package mem

import "unsafe"

// List is a slice that grows without moving, since copying is most of the cost of a long one. A copy of a List may
// be read while the original grows. The zero value is empty.
type List[T any] struct {
	pages []*[listPage]T
	spare []T
	len   int
}

const (
	listPage    = 256
	maxListSlab = 1 << 18
)

// Len returns the number of values.
func (l *List[T]) Len() int { return l.len }

// At returns the address of a value.
func (l *List[T]) At(i int) *T { return &l.pages[uint(i)/listPage][uint(i)%listPage] }

// Extend adds zero values until there are n.
func (l *List[T]) Extend(n int) {
	for n > len(l.pages)*listPage {
		if len(l.spare) == 0 {
			l.spare = MakeLarge[T](min((len(l.pages)/2+1)*listPage, maxListSlab))
		}
		l.pages, l.spare = append(l.pages, (*[listPage]T)(l.spare)), l.spare[listPage:]
	}
	l.len = max(l.len, n)
}

// Append adds a value.
func (l *List[T]) Append(value T) {
	l.Extend(l.len + 1)
	*l.At(l.len - 1) = value
}

// Strings is a list of copied strings that costs no allocation per string and gives the garbage collector nothing to
// follow. The zero value is empty.
type Strings struct {
	spans  List[stringSpan]
	chunks [][]byte
	free   int // in the last chunk
	size   int64
}

type stringSpan struct{ chunk, at, size, room uint32 }

// Len returns the number of strings.
func (s *Strings) Len() int { return s.spans.Len() }

// Bytes returns the memory in use.
func (s *Strings) Bytes() int64 {
	return s.size + int64(s.spans.Len())*int64(unsafe.Sizeof(stringSpan{}))
}

// Extend adds empty strings until there are n.
func (s *Strings) Extend(n int) { s.spans.Extend(n) }

// At returns a string. It is valid until that one is set again.
func (s *Strings) At(i int) string {
	span := s.spans.At(i)
	if span.size == 0 {
		return ""
	}
	return unsafe.String(&s.chunks[span.chunk][span.at], span.size)
}

// Append adds a string.
func (s *Strings) Append(text string) {
	s.Extend(s.spans.Len() + 1)
	s.Set(s.spans.Len()-1, text)
}

// Set replaces a string, in place if it fits.
func (s *Strings) Set(i int, text string) {
	span := s.spans.At(i)
	if len(text) > int(span.room) {
		*span = s.allocate(max(len(text), 2*int(span.room)))
	}
	if span.size = uint32(len(text)); text != "" {
		copy(s.chunks[span.chunk][span.at:], text)
	}
}

func (s *Strings) allocate(room int) stringSpan {
	const minChunk, maxChunk = 256, 16 << 20
	if room > s.free {
		s.free = max(room, minChunk, int(min(s.size/2, maxChunk)))
		s.chunks, s.size = append(s.chunks, MakeLarge[byte](s.free)), s.size+int64(s.free)
	}
	last := len(s.chunks) - 1
	at := len(s.chunks[last]) - s.free
	s.free -= room
	return stringSpan{chunk: uint32(last), at: uint32(at), room: uint32(room)}
}
