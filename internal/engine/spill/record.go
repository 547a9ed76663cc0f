package spill

import (
	"unsafe"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// Record is one row of a [Buffer]. In memory and on disk this header is followed by the row's words, its key and its
// encoded cells, and then padded to a multiple of eight bytes. So one cache miss finds all there is about a row.
// The words and the key mean whatever the buffer's owner wants.
type Record struct {
	keySize, lineSize uint32
	line              uint32
	sourceAndWords    uint32
}

const (
	recordHeader = int(unsafe.Sizeof(Record{}))
	wordsBits    = 3
	// pagePadding keeps a pointer to an empty last part inside its page.
	pagePadding = 8
)

func recordAt(data []byte, offset int) *Record { return (*Record)(unsafe.Pointer(&data[offset])) }

func recordSize(words, key, line int) int { return (recordHeader + 8*words + key + line + 7) &^ 7 }

func (r *Record) words() int { return int(r.sourceAndWords & (1<<wordsBits - 1)) }

func (r *Record) size() int { return recordSize(r.words(), int(r.keySize), int(r.lineSize)) }

func (r *Record) at(offset int) *byte { return (*byte)(unsafe.Add(unsafe.Pointer(r), offset)) }

func (r *Record) bytes() []byte { return unsafe.Slice(r.at(0), r.size()) }

// Word returns one of the words given to [Buffer.Add]. The owner may change it.
func (r *Record) Word(i int) *uint64 { return (*uint64)(unsafe.Pointer(r.at(recordHeader + 8*i))) }

// Words returns one word of each record.
func Words[T int32 | uint64](a *engine.Arena, records []*Record, word int) []T {
	words := engine.MakeDirty[T](a, len(records))
	for i, r := range records {
		words[i] = T(*r.Word(word))
	}
	return words
}

// Key returns the key given to [Buffer.Add].
func (r *Record) Key() string { return unsafe.String(r.at(recordHeader+8*r.words()), r.keySize) }

// Line returns the row's cells in the form of [Batch.Encoded].
func (r *Record) Line() string {
	return unsafe.String(r.at(recordHeader+8*r.words()+int(r.keySize)), r.lineSize)
}

// recordMarks gives the places of records. A nil record has none.
type recordMarks []*Record

func (records recordMarks) Mark(row int) engine.Mark {
	if r := records[row]; r != nil {
		return engine.Mark{Source: r.sourceAndWords >> wordsBits, Line: r.line}
	}
	return engine.Mark{}
}

// packer turns a batch into records.
type packer struct {
	segments engine.Segments
	keys     []string
	words    [][]uint64
	marks    []engine.Mark
}

func (p *packer) key(i int) string {
	if p.keys == nil {
		return ""
	}
	return p.keys[i]
}

func (p *packer) size() int {
	size, commas := 0, max(len(p.segments)-1, 0)
	for i := range p.marks {
		size += recordSize(len(p.words), len(p.key(i)), p.segments.RowSize(i)+commas)
	}
	return size
}

func (p *packer) pack(data []byte) {
	at := 0
	for i, m := range p.marks {
		r, key := recordAt(data, at), p.key(i)
		for w, words := range p.words {
			*r.Word(w) = words[i]
		}
		at += recordHeader + 8*len(p.words)
		at += mem.CopyText(data[at:], key)
		end := at + max(p.segments.Put(data[at:], i)-1, 0)
		*r = Record{uint32(len(key)), uint32(end - at), m.Line, m.Source<<wordsBits | uint32(len(p.words))}
		at = (end + 7) &^ 7
	}
}
