package durable

import (
	"encoding/hex"
	"encoding/json"
	"hash/crc32"
	"io"
	"sync"

	"github.com/zeebo/xxh3"
)

// ChecksumDiffers is how a message says that something has changed since it was written.
const ChecksumDiffers = "does not match its checksum"

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Checksum is for a part of a file that is read alone. It is CRC-32C.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli()) }

// Digest is the size and checksum of a whole file.
type Digest struct {
	Bytes int64 `json:"bytes"`
	// XXH128 is what the xxh128sum program prints.
	XXH128 string `json:"xxh128"`
}

// DigestOf returns the digest of a file in memory.
func DigestOf(data []byte) Digest { return newDigest(int64(len(data)), xxh3.Hash128(data)) }

// Fingerprint returns a digest of values that JSON can hold.
func Fingerprint(values ...any) string {
	text, _ := json.Marshal(values)
	return DigestOf(text).XXH128
}

// ReadDigest returns the digest of all that r gives.
func ReadDigest(r io.Reader) (Digest, error) {
	hash := xxh3.New()
	size, err := io.CopyBuffer(hash, struct{ io.Reader }{r}, make([]byte, PieceBytes))
	return newDigest(size, hash.Sum128()), err
}

func newDigest(size int64, sum xxh3.Uint128) Digest {
	bytes := sum.Bytes()
	return Digest{size, hex.EncodeToString(bytes[:])}
}
