package engine

import (
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scan"
)

// Arena is one worker's scratch memory. It is handed out again for the next batch, so a run allocates
// next to nothing and its working set stays in cache. The zero value is ready to use.
type Arena struct {
	typed []rewinder // a *slab[T] for each T that has been asked for
	index scan.Index

	worker *worker // its owner, from which a batch that is made in it gets its sequence number
}

// Make returns n zero values that last as long as the current batch.
func Make[T any](a *Arena, n int) []T {
	values := MakeDirty[T](a, n)
	clear(values)
	return values
}

// MakeDirty is [Make] without the zeroing, for a caller that sets every element.
func MakeDirty[T any](a *Arena, n int) []T {
	for _, known := range a.typed {
		if s, ok := known.(*slab[T]); ok {
			return s.take(n)
		}
	}
	s := new(slab[T])
	a.typed = append(a.typed, s)
	return s.take(n)
}

// place returns a copy of a value that lasts as long as the current batch.
func place[T any](a *Arena, value T) *T {
	placed := &MakeDirty[T](a, 1)[0]
	*placed = value
	return placed
}

// Bytes returns n bytes of any content that last as long as the current batch.
func (a *Arena) Bytes(n int) []byte { return MakeDirty[byte](a, n) }

// Reset takes back all memory.
func (a *Arena) Reset() {
	for _, s := range a.typed {
		s.rewind(slabMark{})
	}
}

// Mark returns a function that takes back what has been handed out since the call.
func (a *Arena) Mark() (rewind func()) {
	marks := MakeDirty[slabMark](a, len(a.typed)+1)[:0]
	for _, s := range a.typed {
		marks = append(marks, s.mark())
	}
	return func() {
		a.Reset()
		for i, mark := range marks {
			a.typed[i].rewind(mark)
		}
	}
}

type rewinder interface {
	mark() slabMark
	rewind(slabMark)
}

type slabMark struct{ size, used int }

type slab[T any] struct {
	values []T
	used   int
}

func (s *slab[T]) take(n int) []T {
	if s.used+n > len(s.values) {
		// The old buffer lives on for as long as something points into it.
		s.values, s.used = make([]T, 2*len(s.values)+n), 0
	}
	s.used += n
	return s.values[s.used-n : s.used : s.used]
}

func (s *slab[T]) mark() slabMark { return slabMark{len(s.values), s.used} }

func (s *slab[T]) rewind(to slabMark) {
	s.used = 0
	if to.size == len(s.values) {
		s.used = to.used
	}
}

// Builder makes many short strings in an arena: append to Bytes, then call Done.
type Builder struct {
	Bytes []byte
	arena *Arena
	piece int
}

const (
	builderPiece = 8 << 10
	builderSlack = 256
)

// Builder returns an empty builder. Its first piece is small, since a wide batch takes one for each of its columns.
func (a *Arena) Builder() Builder { return Builder{a.Bytes(2 * builderSlack)[:0], a, 2 * builderSlack} }

// Done returns what was appended since the last call.
func (t *Builder) Done() string {
	text := mem.View(t.Bytes)
	t.Bytes = t.Bytes[len(t.Bytes):]
	if cap(t.Bytes) < builderSlack {
		t.piece = min(2*t.piece, builderPiece)
		t.Bytes = t.arena.Bytes(t.piece)[:0]
	}
	return text
}

// Spell returns one string for each value, which is what spell appends for it.
func Spell[T any](a *Arena, values []T, spell func(dst []byte, value T) []byte) []string {
	texts, builder := MakeDirty[string](a, len(values)), a.Builder()
	for i, value := range values {
		builder.Bytes = spell(builder.Bytes, value)
		texts[i] = builder.Done()
	}
	return texts
}
